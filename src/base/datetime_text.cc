#include "base/datetime_text.h"

#include <cstdlib>

#include "base/calendar.h"
#include "base/digits.h"
#include "base/number_text.h"
#include "base/text_cursor.h"

namespace bayou {
namespace {

// Reads a year, and a month and a day unless the text ends first.
std::optional<int64_t> TakeDate(TextCursor& cursor, int max_year_digits) {
  const bool negative = cursor.TakeSign();
  const std::optional<int64_t> year = cursor.TakeNumber(4, max_year_digits);
  std::optional<int64_t> month = 1;
  std::optional<int64_t> day = 1;
  for (std::optional<int64_t>* field : {&month, &day}) {
    if (!cursor.AtEnd()) *field = cursor.Take('-') ? cursor.TakeNumber(1, 2) : std::nullopt;
  }
  if (!year || !month || !day || *month < 1 || *month > 12) return std::nullopt;

  const CivilDate date{static_cast<int32_t>(negative ? -*year : *year), static_cast<int>(*month),
                       static_cast<int>(*day)};
  if (date.day < 1 || date.day > DaysInMonth(date.year, date.month)) return std::nullopt;
  return DaysSinceEpoch(date);
}

bool TakeTime(TextCursor& cursor, TimestampText& timestamp) {
  const std::optional<int64_t> hour = cursor.TakeNumber(1, 2);
  std::optional<int64_t> minute = 0;
  std::optional<int64_t> second = 0;
  for (std::optional<int64_t>* field : {&minute, &second}) {
    if (!cursor.AtEnd()) *field = cursor.Take(':') ? cursor.TakeNumber(1, 2) : std::nullopt;
  }
  if (!hour || !minute || !second || *hour > 23 || *minute > 59 || *second > 59) return false;

  timestamp.time_of_day = (*hour * 3600 + *minute * 60 + *second) * kMicrosPerSecond;
  if (cursor.Take('.')) timestamp.time_of_day += FractionToMicros(cursor.TakeDigits());
  timestamp.zone_id = TrimBlanks(cursor.rest());
  return true;
}

// With room for a sign, and for any year.
constexpr size_t kLongestMoment = 40;

// These write at `out`, and return the end.

char* WriteField(char separator, int64_t number, size_t width, char* out) {
  *out = separator;
  return WriteDigits(number, width, out + 1);
}

char* WriteDate(int64_t days, char* out) {
  const CivilDate date = ToCivilDate(days);
  if (date.year < 0 || date.year > 9999) *out++ = date.year < 0 ? '-' : '+';
  out = WriteDigits(std::abs(int64_t{date.year}), 4, out);
  out = WriteField('-', date.month, 2, out);
  return WriteField('-', date.day, 2, out);
}

char* WriteFraction(int64_t micros, char* out) {
  if (micros == 0) return out;
  out = WriteField('.', micros, 6, out);
  while (out[-1] == '0') {
    --out;
  }
  return out;
}

}  // namespace

std::optional<int64_t> ParseDate(std::string_view text) {
  TextCursor cursor(TrimBlanks(text));
  const std::optional<int64_t> days = TakeDate(cursor, 7);
  if (!days || *days != static_cast<int32_t>(*days)) return std::nullopt;
  if (cursor.AtEnd() || cursor.Take(' ') || cursor.Take('T')) return days;
  return std::nullopt;
}

std::optional<int64_t> TimestampText::Local() const {
  // Leaves a day at each end of the range for the offset of a zone.
  constexpr int64_t kLastDay = INT64_MAX / kMicrosPerDay - 2;
  if (!days || *days < -kLastDay || *days > kLastDay) return std::nullopt;
  return *days * kMicrosPerDay + time_of_day;
}

std::optional<int64_t> TimestampText::InstantIn(const TimeZone& zone, int64_t now) const {
  TimestampText dated = *this;
  if (!days) dated.days = FloorDivide(zone.ToLocal(now), kMicrosPerDay);
  const std::optional<int64_t> local = dated.Local();
  if (!local) return std::nullopt;
  return zone.ToInstant(*local);
}

std::optional<TimestampText> ParseTimestamp(std::string_view text) {
  text = TrimBlanks(text);
  TextCursor cursor(text);
  TimestampText timestamp;
  if (!cursor.Take('T') && text.substr(0, 3).find(':') == std::string_view::npos) {
    timestamp.days = TakeDate(cursor, 6);
    if (!timestamp.days) return std::nullopt;
    if (cursor.AtEnd()) return timestamp;
    if (!cursor.Take(' ') && !cursor.Take('T')) return std::nullopt;
  }
  if (!TakeTime(cursor, timestamp)) return std::nullopt;
  return timestamp;
}

std::string SpellDate(int64_t days) {
  char text[kLongestMoment];
  return {text, WriteDate(days, text)};
}

std::string SpellTimestamp(int64_t local) {
  const int64_t micros = FloorModulo(local, kMicrosPerDay);
  const int64_t seconds = micros / kMicrosPerSecond;
  char text[kLongestMoment];
  char* end = WriteDate(FloorDivide(local, kMicrosPerDay), text);
  end = WriteField(' ', seconds / 3600, 2, end);
  end = WriteField(':', seconds / 60 % 60, 2, end);
  end = WriteField(':', seconds % 60, 2, end);
  return {text, WriteFraction(micros % kMicrosPerSecond, end)};
}

std::string SpellFraction(int64_t micros) {
  char text[kLongestMoment];
  return {text, WriteFraction(micros, text)};
}

}  // namespace bayou
