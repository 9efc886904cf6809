// Compiles and prints datetime patterns.

#include "engine/kernels/datetime_pattern.h"

#include <array>
#include <cctype>

#include "base/calendar.h"
#include "base/digits.h"
#include "base/text_cursor.h"
#include "engine/kernels/row.h"

namespace bayou::engine {
namespace {

constexpr std::string_view kChangedPattern =
    "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION";

// The most times that a letter may repeat, or 0 if it is no pattern letter.
size_t MostRepeats(char letter) {
  constexpr std::array<std::pair<std::string_view, size_t>, 7> kLimits = {
      {{"aF", 1}, {"dhHkKmsV", 2}, {"D", 3}, {"GMLEQqzO", 4}, {"XxZ", 5}, {"y", 6}, {"S", 9}}};
  for (const auto& [letters, limit] : kLimits) {
    if (letters.find(letter) != std::string_view::npos) return limit;
  }
  return 0;
}

void CheckLetters(char letter, size_t count, std::string_view pattern) {
  if (std::string_view("YwWuec").find(letter) != std::string_view::npos) {
    Fail("INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN",
         "The pattern '{}' has the week-based letter '{}'. Use 'y' for the year, or `extract`.",
         pattern, letter);
  }
  if (MostRepeats(letter) == 0) {
    Fail("INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER",
         "'{}' in the pattern '{}' is no pattern letter. Put text in single quotes.", letter,
         pattern);
  }
  if (count > MostRepeats(letter) || (letter == 'V' && count == 1)) {
    const bool was_valid = std::string_view("VOQqXx").find(letter) == std::string_view::npos;
    Fail(was_valid ? kChangedPattern : "INVALID_DATETIME_PATTERN.LENGTH",
         "The pattern '{}' repeats '{}' a wrong number of times.", pattern, letter);
  }
}

// After the opening quote. Two quotes stand for one.
std::string TakeQuoted(TextCursor& cursor, std::string_view pattern) {
  if (cursor.Take('\'')) return "'";
  std::string text(cursor.TakeUntil("'"));
  while (cursor.Take("''"))
    text.append("'").append(cursor.TakeUntil("'"));
  if (!cursor.Take('\'')) {
    Fail("INVALID_DATETIME_PATTERN.WITH_SUGGESTION", "The pattern '{}' has an open quote.",
         pattern);
  }
  return text;
}

void AppendPadded(int64_t number, size_t width, std::string& text) {
  char digits[kMaxDigits];
  text += std::string_view(digits, WriteDigits(number, width, digits));
}

std::string Padded(int64_t number, size_t width) {
  std::string digits;
  AppendPadded(number, width, digits);
  return digits;
}

// "+05", "+0530", "+05:30", and the last two with any seconds, for counts from 1 to 5.
std::string SpellOffset(int64_t offset, size_t count) {
  const int64_t seconds = std::abs(offset) / kMicrosPerSecond;
  const std::string_view colon = count == 3 || count == 5 ? ":" : "";
  std::string text = (offset < 0 ? "-" : "+") + Padded(seconds / 3600, 2);
  if (count > 1 || seconds % 3600 != 0) text.append(colon).append(Padded(seconds / 60 % 60, 2));
  if (count > 3 && seconds % 60 != 0) text.append(colon).append(Padded(seconds % 60, 2));
  return text;
}

// "GMT+8", or in full "GMT+08:00".
std::string SpellGmtOffset(int64_t offset, bool full) {
  if (offset == 0) return "GMT";
  std::string text = SpellOffset(offset, 5);
  if (!full && text.ends_with(":00")) text.resize(3);
  if (!full && text[1] == '0') text.erase(1, 1);
  return "GMT" + text;
}

std::string SpellZone(char letter, size_t count, int64_t offset, const std::string& zone_id) {
  if (letter == 'V') return zone_id;
  if (letter == 'O' || (letter == 'Z' && count == 4)) return SpellGmtOffset(offset, count == 4);
  if (letter == 'z') {
    if (zone_id == "UTC" || zone_id == "Etc/UTC")
      return count == 4 ? "Coordinated Universal Time" : "UTC";
    Fail("UNSUPPORTED_DATETIME_PATTERN", "The name of the zone {} is not known. Use VV or XXX.",
         zone_id);
  }
  if (offset == 0 && (letter == 'X' || (letter == 'Z' && count == 5))) return "Z";
  return SpellOffset(offset, letter == 'Z' && count < 5 ? 2 : count);
}

void AppendYear(int64_t year, size_t count, std::string& text) {
  if (count == 2) return AppendPadded(std::abs(year) % 100, 2, text);
  if (year < 0) text += '-';
  if (count >= 4 && year >= PowerOfTen(static_cast<int>(count))) text += '+';
  AppendPadded(std::abs(year), count, text);
}

std::string SpellQuarter(int quarter, size_t count) {
  constexpr std::array<std::string_view, 4> kOrdinals = {"1st", "2nd", "3rd", "4th"};
  if (count == 4) return Format("{} quarter", kOrdinals[quarter - 1]);
  return count == 3 ? Format("Q{}", quarter) : Padded(quarter, count);
}

struct Moment {
  int64_t days = 0;
  CivilDate date;
  int64_t micros = 0;
  int64_t offset = 0;
};

// Empty unless the item is a number that is padded to `count` digits.
std::optional<int64_t> NumberOf(char letter, size_t count, const Moment& moment) {
  const CivilDate& date = moment.date;
  const int64_t seconds = moment.micros / kMicrosPerSecond;
  const int64_t hour = seconds / 3600;
  switch (letter) {
    case 'M':
    case 'L':
      return count < 3 ? std::optional<int64_t>(date.month) : std::nullopt;
    case 'D':
      return moment.days - DaysSinceEpoch({date.year, 1, 1}) + 1;
    case 'd':
      return date.day;
    case 'F':
      return (date.day - 1) % 7 + 1;
    case 'H':
      return hour;
    case 'k':
      return (hour + 23) % 24 + 1;
    case 'K':
      return hour % 12;
    case 'h':
      return (hour + 11) % 12 + 1;
    case 'm':
      return seconds / 60 % 60;
    case 's':
      return seconds % 60;
    case 'S':
      return moment.micros % kMicrosPerSecond * 1000 /
             static_cast<int64_t>(PowerOfTen(9 - static_cast<int>(count)));
    default:
      return std::nullopt;
  }
}

std::string WordsOf(char letter, size_t count, const Moment& moment, const std::string& zone_id) {
  const CivilDate& date = moment.date;
  switch (letter) {
    case 'G':
      return date.year > 0 ? (count < 4 ? "AD" : "Anno Domini")
                           : (count < 4 ? "BC" : "Before Christ");
    case 'Q':
    case 'q':
      return SpellQuarter((date.month + 2) / 3, count);
    case 'M':
    case 'L':
      return std::string(MonthName(date.month, count == 4));
    case 'E':
      return std::string(
          WeekdayName(static_cast<int>(FloorModulo(moment.days + 3, 7)), count == 4));
    case 'a':
      return moment.micros < kMicrosPerDay / 2 ? "AM" : "PM";
    default:
      return SpellZone(letter, count, moment.offset, zone_id);
  }
}

}  // namespace

std::string_view MonthName(int month, bool full) {
  constexpr std::array<std::string_view, 12> kNames = {
      "January", "February", "March",     "April",   "May",      "June",
      "July",    "August",   "September", "October", "November", "December"};
  return kNames[month - 1].substr(0, full ? std::string_view::npos : 3);
}

std::string_view WeekdayName(int weekday, bool full) {
  constexpr std::array<std::string_view, 7> kNames = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                      "Friday", "Saturday", "Sunday"};
  return kNames[weekday].substr(0, full ? std::string_view::npos : 3);
}

DatetimePattern::DatetimePattern(std::string_view pattern) : pattern_(pattern) {
  constexpr int kDeepest = 100;
  int depth = 0;
  for (TextCursor cursor(pattern); !cursor.AtEnd();) {
    const char next = cursor.Peek();
    if (std::isalpha(static_cast<unsigned char>(next))) {
      items_.push_back({next, cursor.TakeWhile({&next, 1}).size()});
      CheckLetters(next, items_.back().count, pattern);
      has_era_ |= next == 'G';
    } else if (cursor.Take('\'')) {
      items_.push_back({.text = TakeQuoted(cursor, pattern)});
    } else if (cursor.Take('[') || cursor.Take(']')) {
      items_.push_back({next});
      depth += next == '[' ? 1 : -1;
    } else {
      items_.push_back({.text = std::string(cursor.TakeBytes(1))});
    }
    if (depth < 0 || depth > kDeepest || next == '#' || next == '{' || next == '}') {
      Fail(kChangedPattern, "The pattern '{}' has a '{}' out of place.", pattern, next);
    }
  }
}

void DatetimePattern::CheckParsable() const {
  for (const Item& item : items_) {
    if (item.letter == 'E' || item.letter == 'F' || item.letter == 'Q' || item.letter == 'q') {
      Fail(item.letter == 'E' || item.letter == 'F' ? kChangedPattern
                                                    : "INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER",
           "'{}' in the pattern '{}' can be printed, but not parsed.", item.letter, pattern_);
    }
  }
}

void DatetimePattern::Append(int64_t value, const DataType& type, Row& row,
                             std::string& text) const {
  Moment moment{.days = value};
  if (type.id() != TypeId::kDate) {
    moment.offset = row.ZoneOf(type).OffsetAt(value);
    moment.days = FloorDivide(value + moment.offset, kMicrosPerDay);
    moment.micros = FloorModulo(value + moment.offset, kMicrosPerDay);
  }
  moment.date = ToCivilDate(moment.days);
  // With an era, the years before 1 count backwards from 1.
  const int64_t year = has_era_ && moment.date.year < 1 ? 1 - moment.date.year : moment.date.year;

  for (const Item& item : items_) {
    if (item.count == 0) {
      text += item.text;
    } else if (item.letter == 'y') {
      AppendYear(year, item.count, text);
    } else if (const std::optional<int64_t> number = NumberOf(item.letter, item.count, moment)) {
      AppendPadded(*number, item.count, text);
    } else {
      text += WordsOf(item.letter, item.count, moment, row.zone_id());
    }
  }
}

}  // namespace bayou::engine
