// The proleptic Gregorian calendar, over all years that Spark's dates reach.

#pragma once

#include <cstdint>

namespace bayou {

inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kMicrosPerDay = 86'400 * kMicrosPerSecond;
inline constexpr int64_t kMillisPerDay = kMicrosPerDay / 1000;

constexpr int64_t FloorDivide(int64_t value, int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

constexpr int64_t FloorModulo(int64_t value, int64_t divisor) {
  return value % divisor + (value % divisor < 0 ? divisor : 0);
}

struct CivilDate {
  int32_t year = 1970;
  int month = 1;
  int day = 1;
};

int DaysInMonth(int32_t year, int month);
int64_t DaysSinceEpoch(CivilDate date);
CivilDate ToCivilDate(int64_t days_since_epoch);

// The system's clock, in milliseconds since the epoch.
int64_t NowMillis();

}  // namespace bayou
