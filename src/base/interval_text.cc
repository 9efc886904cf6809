#include "base/interval_text.h"

#include <array>

#include "base/calendar.h"
#include "base/datetime_text.h"
#include "base/error.h"
#include "base/text.h"
#include "base/text_cursor.h"

namespace bayou {
namespace {

constexpr std::string_view kKeyword = "interval";
constexpr int kSecondUnit = 3;

char SeparatorBefore(TypeId id, int unit) {
  if (id == TypeId::kYearMonthInterval) return '-';
  return unit == 1 ? ' ' : ':';
}

// " day to minute".
std::string UnitsOf(const DataType& type) { return type.ToString().substr(kKeyword.size()); }

std::optional<int64_t> ParseUnits(std::string_view text, const DataType& type, bool negative) {
  TextCursor cursor(text);
  negative ^= cursor.TakeSign();
  Int128 total = 0;
  for (int unit = type.first_unit(); unit <= type.last_unit(); ++unit) {
    const bool first = unit == type.first_unit();
    if (!first && !cursor.Take(SeparatorBefore(type.id(), unit))) return std::nullopt;
    const std::optional<int64_t> count = cursor.TakeNumber(1, first ? 18 : 2);
    if (!count) return std::nullopt;

    const Int128 amount = Int128{*count} * IntervalUnitSize(type.id(), unit);
    if (!first && amount >= IntervalUnitSize(type.id(), unit - 1)) return std::nullopt;
    total += amount;
  }
  if (type.last_unit() == kSecondUnit && cursor.Take('.')) {
    total += FractionToMicros(cursor.TakeDigits(9));
  }

  const int64_t limit = type.id() == TypeId::kYearMonthInterval ? INT32_MAX : INT64_MAX;
  if (!cursor.AtEnd() || total > Int128{limit} + (negative ? 1 : 0)) return std::nullopt;
  return static_cast<int64_t>(negative ? -total : total);
}

}  // namespace

int64_t IntervalUnitSize(TypeId id, int unit) {
  constexpr std::array<int64_t, 4> kSeconds = {86'400, 3600, 60, 1};
  if (id == TypeId::kYearMonthInterval) return unit == 0 ? 12 : 1;
  return kSeconds.at(unit) * kMicrosPerSecond;
}

std::optional<int64_t> ParseInterval(std::string_view text, const DataType& type) {
  const std::string lower = ToLower(TrimBlanks(text));
  TextCursor cursor(lower);
  if (!cursor.Take(kKeyword)) return ParseUnits(lower, type, false);

  cursor.TakeWhile(" ");
  const bool negative = cursor.TakeSign();
  if (!cursor.Take('\'')) return std::nullopt;
  const std::string_view units = cursor.TakeUntil("'");
  if (!cursor.Take('\'') || cursor.rest() != UnitsOf(type)) return std::nullopt;
  return ParseUnits(units, type, negative);
}

std::string SpellInterval(int64_t value, const DataType& type) {
  std::string text = value < 0 ? "-" : "";
  uint64_t rest = value < 0 ? -static_cast<uint64_t>(value) : value;
  for (int unit = type.first_unit(); unit <= type.last_unit(); ++unit) {
    if (unit != type.first_unit()) text += SeparatorBefore(type.id(), unit);
    const uint64_t size = IntervalUnitSize(type.id(), unit);
    const bool padded = type.id() == TypeId::kDayTimeInterval && unit > 0;
    text += Format("{:0{}}", rest / size, padded ? 2 : 1);
    rest %= size;
  }
  if (type.last_unit() == kSecondUnit) text += SpellFraction(static_cast<int64_t>(rest));
  return Format("INTERVAL '{}'{}", text, ToUpper(UnitsOf(type)));
}

}  // namespace bayou
