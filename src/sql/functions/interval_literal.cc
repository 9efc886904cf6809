#include <algorithm>
#include <array>

#include "base/calendar.h"
#include "base/error.h"
#include "base/interval_text.h"
#include "base/text.h"
#include "base/text_cursor.h"
#include "sql/functions/literal.h"

namespace bayou::sql {
namespace {

struct Unit {
  std::string_view name;
  TypeId family;
  int position;
  // In months or microseconds.
  int64_t size;
};

constexpr std::array kUnits = {
    Unit{"year", TypeId::kYearMonthInterval, 0, 12},
    Unit{"month", TypeId::kYearMonthInterval, 1, 1},
    Unit{"week", TypeId::kDayTimeInterval, 0, 7 * kMicrosPerDay},
    Unit{"day", TypeId::kDayTimeInterval, 0, kMicrosPerDay},
    Unit{"hour", TypeId::kDayTimeInterval, 1, 3600 * kMicrosPerSecond},
    Unit{"minute", TypeId::kDayTimeInterval, 2, 60 * kMicrosPerSecond},
    Unit{"second", TypeId::kDayTimeInterval, 3, kMicrosPerSecond},
    Unit{"millisecond", TypeId::kDayTimeInterval, 3, 1000},
    Unit{"microsecond", TypeId::kDayTimeInterval, 3, 1},
};

const Unit& FindUnit(std::string_view written) {
  std::string name = ToLower(written);
  if (name.ends_with('s')) name.pop_back();
  const auto* unit = std::ranges::find(kUnits, name, &Unit::name);
  if (unit == kUnits.end()) Fail("INVALID_TYPED_LITERAL", "'{}' is not a unit of time.", written);
  return *unit;
}

Term RangeLiteral(const IntervalPart& part) {
  const Unit& first = FindUnit(part.unit);
  const Unit& last = FindUnit(part.last_unit);
  if (first.family != last.family || first.position >= last.position) {
    Fail("INVALID_INTERVAL_FORMAT", "There is no interval from {} to {}.", first.name, last.name);
  }
  const DataType type = DataType::Interval(first.family, first.position, last.position);
  const std::optional<int64_t> value = ParseInterval(part.value, type);
  if (!value)
    Fail("INVALID_INTERVAL_FORMAT", "'{}' is not a valid {}.", part.value, Describe(type));
  return Literal(*value, type);
}

Int128 Amount(const IntervalPart& part, const Unit& unit) {
  if (const auto count = ParseInteger(part.value)) return Int128{*count} * unit.size;
  const std::optional<BigDecimal> seconds = BigDecimal::Parse(TrimBlanks(part.value));
  if (seconds && unit.name == "second") {
    if (const auto micros = seconds->Round(6, Rounding::kDown).ToUnscaled(25, 6)) return *micros;
  }
  Fail("INVALID_INTERVAL_FORMAT", "'{}' is not a whole number of {}s.", part.value, unit.name);
}

}  // namespace

Term IntervalLiteral(std::span<const IntervalPart> parts) {
  if (parts.size() == 1 && !parts[0].last_unit.empty()) return RangeLiteral(parts[0]);
  if (parts.empty()) Fail("INVALID_TYPED_LITERAL", "An interval needs a number and a unit.");

  const TypeId family = FindUnit(parts[0].unit).family;
  const int64_t limit = family == TypeId::kYearMonthInterval ? INT32_MAX : INT64_MAX;
  int first = INT32_MAX;
  int last = 0;
  Int128 total = 0;
  for (const IntervalPart& part : parts) {
    const Unit& unit = FindUnit(part.unit);
    if (unit.family != family || !part.last_unit.empty()) {
      Fail("INVALID_INTERVAL_FORMAT",
           "An interval cannot mix years or months with smaller units, or a range of units with "
           "others. Add the parts one after the other.");
    }
    first = std::min(first, unit.position);
    last = std::max(last, unit.position);
    total += Amount(part, unit);
    if (total > limit || total < -limit - 1) {
      Fail("INVALID_INTERVAL_FORMAT", "An interval of {} {}s is too long.", part.value, unit.name);
    }
  }
  return Literal(static_cast<int64_t>(total), DataType::Interval(family, first, last));
}

std::vector<IntervalPart> SplitIntervalText(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  const std::string lower = ToLower(TrimBlanks(text));
  TextCursor cursor(lower);
  cursor.Take("interval ");

  std::vector<IntervalPart> parts;
  while (!cursor.AtEnd()) {
    IntervalPart& part = parts.emplace_back();
    for (std::string* word : {&part.value, &part.unit}) {
      cursor.TakeWhile(kSpaces);
      *word = cursor.TakeUntil(kSpaces);
    }
  }
  return parts;
}

}  // namespace bayou::sql
