#include "base/calendar.h"

#include <chrono>

namespace bayou {
namespace {

// std::chrono's years end at 32767, so we work within one cycle of the calendar.
constexpr int64_t kYearsPerCycle = 400;
constexpr int64_t kDaysPerCycle = 146'097;

std::chrono::year YearInCycle(int32_t year) {
  return std::chrono::year(static_cast<int>(FloorModulo(year, kYearsPerCycle)));
}

}  // namespace

int DaysInMonth(int32_t year, int month) {
  return static_cast<int>(unsigned{(YearInCycle(year) / month / std::chrono::last).day()});
}

int64_t DaysSinceEpoch(CivilDate date) {
  const std::chrono::sys_days days = YearInCycle(date.year) / date.month / date.day;
  return days.time_since_epoch().count() + FloorDivide(date.year, kYearsPerCycle) * kDaysPerCycle;
}

CivilDate ToCivilDate(int64_t days_since_epoch) {
  const std::chrono::days in_cycle(FloorModulo(days_since_epoch, kDaysPerCycle));
  const std::chrono::year_month_day date{std::chrono::sys_days(in_cycle)};
  const int64_t cycles = FloorDivide(days_since_epoch, kDaysPerCycle);
  return {static_cast<int32_t>(int{date.year()} + cycles * kYearsPerCycle),
          static_cast<int>(unsigned{date.month()}), static_cast<int>(unsigned{date.day()})};
}

int64_t NowMillis() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

}  // namespace bayou
