// Year-month and day-time intervals as Spark reads and prints them.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/type.h"

namespace bayou {

inline bool IsInterval(const DataType& type) {
  return type.id() == TypeId::kYearMonthInterval || type.id() == TypeId::kDayTimeInterval;
}

// The months or microseconds in one `unit` of an interval type.
int64_t IntervalUnitSize(TypeId id, int unit);

// Reads exactly the units of `type`, such as "-1 12:30" for DAY TO MINUTE. The text may also be a
// whole literal of that type.
std::optional<int64_t> ParseInterval(std::string_view text, const DataType& type);

// "INTERVAL '1 12:30' DAY TO MINUTE".
std::string SpellInterval(int64_t value, const DataType& type);

}  // namespace bayou
