// Reads text by a datetime pattern, as strictly as java.time does.

#include <algorithm>
#include <span>

#include "base/calendar.h"
#include "base/datetime_text.h"
#include "base/text.h"
#include "base/text_cursor.h"
#include "engine/kernels/datetime_pattern.h"
#include "engine/kernels/row.h"

namespace bayou::engine {
namespace {

using Item = DatetimePattern::Item;

struct Fields {
  std::optional<int64_t> year;
  std::optional<int64_t> month;
  std::optional<int64_t> day;
  std::optional<int64_t> day_of_year;
  std::optional<int64_t> hour;
  std::optional<int64_t> hour_of_half;
  std::optional<int64_t> afternoon;
  std::optional<int64_t> minute;
  std::optional<int64_t> second;
  int64_t micros = 0;
  bool before_christ = false;
  const TimeZone* zone = nullptr;
};

bool IsNumeric(const Item& item) {
  if (item.letter == 'M' || item.letter == 'L') return item.count < 3;
  return item.count > 0 &&
         std::string_view("ydDHkKhmsS").find(item.letter) != std::string_view::npos;
}

bool HasVariableWidth(const Item& item) {
  if (item.letter == 'y') return item.count != 2;
  return item.count == 1 || item.letter == 'S' || (item.letter == 'D' && item.count == 2);
}

// The digits that the numbers of fixed width right after the first item need.
size_t ReservedDigits(std::span<const Item> items) {
  size_t digits = 0;
  for (const Item& item : items.subspan(1)) {
    if (!IsNumeric(item) || HasVariableWidth(item)) break;
    digits += item.count;
  }
  return digits;
}

class Parser {
 public:
  Parser(std::string_view text, Row& row) : cursor_(text), row_(&row) {}

  // Reads up to the end of `items` or of the optional section that they start in.
  bool ReadSection(std::span<const Item>& items) {
    bool matches = true;
    while (!items.empty()) {
      const std::span<const Item> from_here = items;
      items = items.subspan(1);
      if (from_here[0].letter == ']') break;
      if (from_here[0].letter == '[') {
        Parser attempt = *this;
        if (attempt.ReadSection(items) && matches) *this = attempt;
      } else {
        matches = matches && ReadItem(from_here);
      }
    }
    return matches;
  }

  bool AtEnd() const { return cursor_.AtEnd(); }
  const Fields& fields() const { return fields_; }

 private:
  bool TakeWord(std::string_view word) {
    if (ToLower(cursor_.rest().substr(0, word.size())) != ToLower(word)) return false;
    cursor_.TakeBytes(word.size());
    return true;
  }

  static bool Set(std::optional<int64_t>& field, std::optional<int64_t> value) {
    if (!value || (field && field != value)) return false;
    field = value;
    return true;
  }

  std::optional<int64_t> TakeNumber(std::span<const Item> items, int64_t low, int64_t high) {
    constexpr size_t kMostDigits = 18;
    const Item& item = items[0];
    size_t width = item.count;
    if (HasVariableWidth(item)) {
      const size_t available = cursor_.CountDigits(kMostDigits);
      width = std::max(item.count, available - std::min(available, ReservedDigits(items)));
    }
    // A year that exceeds a padded width needs a sign.
    if (item.count >= 4 && width > item.count) return std::nullopt;
    const std::optional<int64_t> number = cursor_.TakeNumber(width, width);
    return number >= low && number <= high ? number : std::nullopt;
  }

  std::optional<int64_t> TakeYear(std::span<const Item> items) {
    constexpr int64_t kLastYear = 290'000;
    if (items[0].count == 2) {
      const std::optional<int64_t> year = cursor_.TakeNumber(2, 2);
      return year ? std::optional(2000 + *year) : std::nullopt;
    }
    if (cursor_.Peek() != '+' && cursor_.Peek() != '-') return TakeNumber(items, 0, kLastYear);
    const bool negative = cursor_.TakeSign();
    const std::optional<int64_t> year = cursor_.TakeNumber(items[0].count + !negative, 6);
    return year && *year <= kLastYear ? std::optional(negative ? -*year : *year) : std::nullopt;
  }

  std::optional<int64_t> TakeMonth(std::span<const Item> items) {
    if (items[0].count < 3) return TakeNumber(items, 1, 12);
    for (int month = 1; month <= 12; ++month) {
      if (TakeWord(MonthName(month, items[0].count == 4))) return month;
    }
    return std::nullopt;
  }

  bool ReadHour(std::span<const Item> items, std::optional<int64_t>& field, int64_t first,
                int64_t period) {
    const std::optional<int64_t> hour = TakeNumber(items, first, first + period - 1);
    return hour && Set(field, *hour % period);
  }

  bool ReadOffset(const Item& item) {
    const bool has_prefix = item.letter == 'O' || (item.letter == 'Z' && item.count == 4);
    if (has_prefix) return cursor_.rest().starts_with("GMT") && ReadZoneId();
    if ((item.letter == 'X' || (item.letter == 'Z' && item.count == 5)) && TakeWord("Z"))
      return UseZone("Z");

    const std::string_view start = cursor_.rest();
    const bool colons = item.count == 5 || (item.count == 3 && item.letter != 'Z');
    if (!(cursor_.Take('+') || cursor_.Take('-')) || !cursor_.TakeNumber(2, 2)) return false;
    if (colons && !cursor_.Take(':')) return false;
    if (!cursor_.TakeNumber(2, 2) && (item.count > 1 || item.letter == 'Z')) return false;
    if (item.count > 3 && (!colons || cursor_.Take(':'))) cursor_.TakeNumber(2, 2);
    return UseZone(start.substr(0, start.size() - cursor_.rest().size()));
  }

  bool ReadZoneId() {
    // Of the abbreviations that Java knows, those that are common and name one offset.
    constexpr std::pair<std::string_view, std::string_view> kSummerNames[] = {
        {"EDT", "America/New_York"}, {"EST", "America/New_York"}, {"CDT", "America/Chicago"},
        {"MDT", "America/Denver"},   {"MST", "America/Denver"},   {"PDT", "America/Los_Angeles"},
        {"CEST", "Europe/Paris"},    {"BST", "Europe/London"}};
    const std::string_view id = cursor_.TakeUntil(" ,;)]");
    for (const auto& [name, region] : kSummerNames) {
      if (id == name) return UseZone(region);
    }
    return UseZone(id);
  }

  bool UseZone(std::string_view id) {
    fields_.zone = row_->FindZone(id);
    return fields_.zone != nullptr;
  }

  bool ReadItem(std::span<const Item> items) {
    const Item& item = items[0];
    switch (item.letter) {
      case '\0':
        return cursor_.Take(item.text) || TakeWord(item.text);
      case 'G':
        fields_.before_christ = TakeWord(item.count == 4 ? "Before Christ" : "BC");
        return fields_.before_christ || TakeWord(item.count == 4 ? "Anno Domini" : "AD");
      case 'y':
        return Set(fields_.year, TakeYear(items));
      case 'M':
      case 'L':
        return Set(fields_.month, TakeMonth(items));
      case 'd':
        return Set(fields_.day, TakeNumber(items, 1, 31));
      case 'D':
        return Set(fields_.day_of_year, TakeNumber(items, 1, 366));
      case 'H':
      case 'k':
        return ReadHour(items, fields_.hour, item.letter == 'k', 24);
      case 'K':
      case 'h':
        return ReadHour(items, fields_.hour_of_half, item.letter == 'h', 12);
      case 'a':
        return TakeWord("AM") ? Set(fields_.afternoon, 0)
                              : TakeWord("PM") && Set(fields_.afternoon, 1);
      case 'm':
        return Set(fields_.minute, TakeNumber(items, 0, 59));
      case 's':
        return Set(fields_.second, TakeNumber(items, 0, 59));
      case 'S': {
        const std::string_view digits = cursor_.TakeDigits(item.count);
        fields_.micros = FractionToMicros(digits);
        return !digits.empty();
      }
      case 'V':
      case 'z':
        return ReadZoneId();
      default:
        return ReadOffset(item);
    }
  }

  TextCursor cursor_;
  Row* row_;
  Fields fields_;
};

std::optional<int64_t> ResolveDay(const Fields& fields) {
  const int64_t written = fields.year.value_or(1970);
  const auto year = static_cast<int32_t>(fields.before_christ ? 1 - written : written);
  const CivilDate date{year, static_cast<int>(fields.month.value_or(1)),
                       static_cast<int>(fields.day.value_or(1))};
  if (date.day > DaysInMonth(year, date.month)) return std::nullopt;
  if (!fields.day_of_year) return DaysSinceEpoch(date);

  const int64_t day = DaysSinceEpoch({year, 1, 1}) + *fields.day_of_year - 1;
  const CivilDate found = ToCivilDate(day);
  const bool agrees = found.year == year && fields.month.value_or(found.month) == found.month &&
                      fields.day.value_or(found.day) == found.day;
  return agrees ? std::optional(day) : std::nullopt;
}

std::optional<int64_t> ResolveTime(const Fields& fields) {
  const int64_t hour =
      fields.hour.value_or(fields.hour_of_half.value_or(0) + 12 * fields.afternoon.value_or(0));
  if (fields.afternoon.value_or(hour / 12) != hour / 12) return std::nullopt;
  const int64_t seconds = hour * 3600 + fields.minute.value_or(0) * 60 + fields.second.value_or(0);
  return seconds * kMicrosPerSecond + fields.micros;
}

}  // namespace

std::optional<int64_t> DatetimePattern::Parse(std::string_view text, const DataType& type,
                                              Row& row) const {
  Parser parser(text, row);
  std::span<const Item> items = items_;
  if (!parser.ReadSection(items) || !parser.AtEnd()) return std::nullopt;

  const Fields& fields = parser.fields();
  const std::optional<int64_t> day = ResolveDay(fields);
  const std::optional<int64_t> time = ResolveTime(fields);
  if (!day || !time) return std::nullopt;
  if (type.id() == TypeId::kDate) return day;
  const TimestampText timestamp{day, *time};
  if (type.id() == TypeId::kTimestampNtz) return timestamp.Local();
  return timestamp.InstantIn(fields.zone ? *fields.zone : row.zone(), 0);
}

}  // namespace bayou::engine
