// Calendar arithmetic. Months and days are added on the wall clock, and smaller units on the
// time line, as in java.time.

#include <algorithm>
#include <array>
#include <cmath>

#include "base/calendar.h"
#include "base/interval_text.h"
#include "base/text.h"
#include "engine/kernels/cast.h"
#include "engine/kernels/datetime_pattern.h"
#include "engine/kernels/decimal.h"
#include "engine/kernels/row.h"

namespace bayou::engine {
namespace {

using enum TypeId;

constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
constexpr int64_t kMicrosPerHour = 60 * kMicrosPerMinute;

struct Span {
  Int128 months = 0;
  Int128 days = 0;
  Int128 micros = 0;

  Span operator*(int64_t count) const { return {months * count, days * count, micros * count}; }
};

constexpr std::array<std::pair<std::string_view, Span>, 11> kUnits = {{
    {"year", {12, 0, 0}},
    {"quarter", {3, 0, 0}},
    {"month", {1, 0, 0}},
    {"week", {0, 7, 0}},
    {"day", {0, 1, 0}},
    {"dayofyear", {0, 1, 0}},
    {"hour", {0, 0, kMicrosPerHour}},
    {"minute", {0, 0, kMicrosPerMinute}},
    {"second", {0, 0, kMicrosPerSecond}},
    {"millisecond", {0, 0, 1000}},
    {"microsecond", {0, 0, 1}},
}};

std::optional<Span> FindUnit(std::string_view name) {
  const auto* unit = std::ranges::find(kUnits, name, &std::pair<std::string_view, Span>::first);
  return unit == kUnits.end() ? std::nullopt : std::optional(unit->second);
}

const Span& UnitArgument(Row& row) {
  return row.Prepared<Span>(row[0].text(), [&] {
    if (const std::optional<Span> unit = FindUnit(ToLower(row[0].text()))) return *unit;
    Fail("INVALID_PARAMETER_VALUE.DATETIME_UNIT", "'{}' is not a unit of time.", row[0].text());
  });
}

Span SpanOf(Cell interval) {
  if (interval.type().is_nested()) {
    return {interval.field(0).integer(), interval.field(1).integer(), interval.field(2).integer()};
  }
  if (interval.type().id() == kYearMonthInterval) return {.months = interval.integer()};
  return {0, interval.integer() / kMicrosPerDay, interval.integer() % kMicrosPerDay};
}

int64_t InRange(Int128 number, TypeId type) {
  if (!HoldsInteger(type, number)) Fail("DATETIME_OVERFLOW", "A date or time is out of range.");
  return static_cast<int64_t>(number);
}

int64_t MonthNumber(CivilDate date) { return int64_t{date.year} * 12 + date.month - 1; }

int64_t FirstDayOf(int64_t month_number) {
  return DaysSinceEpoch({static_cast<int32_t>(FloorDivide(month_number, 12)),
                         static_cast<int>(FloorModulo(month_number, 12)) + 1, 1});
}

int64_t AddToDay(int64_t day, const Span& span) {
  if (span.months != 0) {
    const CivilDate date = ToCivilDate(day);
    const int64_t month = InRange(MonthNumber(date) + span.months, kInteger);
    day = std::min(FirstDayOf(month) + date.day, FirstDayOf(month + 1)) - 1;
  }
  return InRange(day + span.days, kDate);
}

// The instant of a wall-clock time. If it occurs twice, the one with the offset of `origin`.
int64_t InstantNear(int64_t origin, int64_t local, const TimeZone& zone) {
  const int64_t offset = zone.OffsetAt(origin);
  return zone.OffsetAt(local - offset) == offset ? local - offset : zone.ToInstant(local);
}

int64_t AddToInstant(int64_t instant, const Span& span, const TimeZone& zone) {
  if (span.months != 0 || span.days != 0) {
    const int64_t local = zone.ToLocal(instant);
    const Int128 day = AddToDay(FloorDivide(local, kMicrosPerDay), span);
    const int64_t moved = InRange(day * kMicrosPerDay + FloorModulo(local, kMicrosPerDay), kLong);
    instant = InstantNear(instant, moved, zone);
  }
  return InRange(instant + span.micros, kLong);
}

void AddInterval(Row& row) {
  const Span span = SpanOf(row[1]);
  if (row[0].type().id() != kDate) {
    return row.result().SetInteger(AddToInstant(row[0].integer(), span, row.ZoneOf(row[0].type())));
  }
  if (span.micros != 0) {
    Fail("INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION",
         "Cannot add hours, minutes or seconds to a date. Cast it to a timestamp.");
  }
  row.result().SetInteger(AddToDay(row[0].integer(), span));
}

void AddMonths(Row& row) {
  row.result().SetInteger(AddToDay(row[0].integer(), {.months = row[1].integer()}));
}

void TimestampAdd(Row& row) {
  const Span span = UnitArgument(row) * row[1].integer();
  row.result().SetInteger(AddToInstant(row[2].integer(), span, row.ZoneOf(row[2].type())));
}

int64_t Local(Row& row, size_t argument) {
  return row.ZoneOf(row[argument].type()).ToLocal(row[argument].integer());
}

void SubtractMoments(Row& row) {
  const int64_t unit = row[0].type().id() == kDate ? kMicrosPerDay : 1;
  SetIntegerOrFail((Int128{Local(row, 0)} - Local(row, 1)) * unit, row.result());
}

// A wall-clock time as a month and the time since that month began.
std::pair<int64_t, int64_t> SplitAtMonth(int64_t local) {
  const int64_t month = MonthNumber(ToCivilDate(FloorDivide(local, kMicrosPerDay)));
  return {month, local - FirstDayOf(month) * kMicrosPerDay};
}

void TimestampDiff(Row& row) {
  const Span& unit = UnitArgument(row);
  const int64_t start = Local(row, 1);
  int64_t end = Local(row, 2);
  if (unit.months == 0) {
    return SetIntegerOrFail((Int128{end} - start) / (unit.days * kMicrosPerDay + unit.micros),
                            row.result());
  }
  // As in java.time, a last day that is not complete does not count.
  const int64_t time_gap = FloorModulo(end, kMicrosPerDay) - FloorModulo(start, kMicrosPerDay);
  if (end > start && time_gap < 0) end -= kMicrosPerDay;
  if (end < start && time_gap > 0) end += kMicrosPerDay;
  const auto packed = [](int64_t local) {
    const CivilDate date = ToCivilDate(FloorDivide(local, kMicrosPerDay));
    return MonthNumber(date) * 32 + date.day;
  };
  SetIntegerOrFail((packed(end) - packed(start)) / 32 / unit.months, row.result());
}

void MonthsBetween(Row& row) {
  const auto [end_month, end_time] = SplitAtMonth(Local(row, 0));
  const auto [start_month, start_time] = SplitAtMonth(Local(row, 1));
  const auto is_last_day = [](int64_t month, int64_t time) {
    return FirstDayOf(month) + time / kMicrosPerDay + 1 == FirstDayOf(month + 1);
  };
  auto months = static_cast<double>(end_month - start_month);
  if (end_time / kMicrosPerDay != start_time / kMicrosPerDay &&
      !(is_last_day(end_month, end_time) && is_last_day(start_month, start_time))) {
    // Within its day, a time counts the seconds that have really passed.
    const auto seconds_in_month = [&](size_t argument, int64_t time) {
      const int64_t midnight = row.zone().ToInstant(Local(row, argument) - time % kMicrosPerDay);
      return (time - time % kMicrosPerDay + row[argument].integer() - midnight) / kMicrosPerSecond;
    };
    const int64_t seconds = seconds_in_month(0, end_time) - seconds_in_month(1, start_time);
    months += static_cast<double>(seconds) / (31 * 86'400);
    if (row.size() == 2 || row[2].truth()) months = std::floor(months * 1e8 + 0.5) / 1e8;
  }
  row.result().SetReal(months);
}

// 0 is Monday.
int64_t Weekday(int64_t day) { return FloorModulo(day + 3, 7); }

void NextDay(Row& row) {
  const std::string name = ToLower(row[1].text());
  for (int weekday = 0; weekday < 7; ++weekday) {
    const std::string day = ToLower(WeekdayName(weekday, true));
    if (name != day && name != day.substr(0, 2) && name != day.substr(0, 3)) continue;
    const int64_t next = row[0].integer() + 1;
    return SetIntegerOrFail(next + FloorModulo(weekday - Weekday(next), 7), row.result());
  }
  Fail("ILLEGAL_DAY_OF_WEEK", "'{}' is not a day of the week.", row[1].text());
}

const std::optional<Span>& TruncationUnit(Row& row, std::string_view written) {
  return row.Prepared<std::optional<Span>>(written, [&] {
    const std::string name = ToLower(written);
    if (name == "yyyy" || name == "yy") return FindUnit("year");
    if (name == "mm" || name == "mon") return FindUnit("month");
    return FindUnit(name == "dd" ? "day" : name == "dayofyear" ? "" : name);
  });
}

int64_t TruncateDay(int64_t day, const Span& unit) {
  if (unit.months == 0) return unit.days == 1 ? day : day - Weekday(day);
  const int64_t month = MonthNumber(ToCivilDate(day));
  return FirstDayOf(month - FloorModulo(month, static_cast<int64_t>(unit.months)));
}

void TruncateDate(Row& row) {
  const std::optional<Span>& unit = TruncationUnit(row, row[1].text());
  if (unit && (unit->months > 0 || unit->days > 1))
    row.result().SetInteger(TruncateDay(row[0].integer(), *unit));
}

void TruncateTimestamp(Row& row) {
  const std::optional<Span>& unit = TruncationUnit(row, row[0].text());
  if (!unit) return;
  const int64_t local = Local(row, 1);
  if (unit->micros > 0) {
    const int64_t start = local - FloorModulo(local, static_cast<int64_t>(unit->micros));
    return row.result().SetInteger(InstantNear(row[1].integer(), start, row.zone()));
  }
  const int64_t day = TruncateDay(FloorDivide(local, kMicrosPerDay), *unit);
  row.result().SetInteger(row.zone().ToInstant(InRange(Int128{day} * kMicrosPerDay, kLong)));
}

// Writes the whole units of `micros`, or with a decimal target the seconds with their fraction.
void SetUnits(int64_t micros, int64_t unit, Target target) {
  if (target.type().id() == kDecimal) return target.SetDecimal(micros);
  target.SetInteger(micros / unit);
}

template <int64_t kUnit, int64_t kNextUnit>
void TimeField(Row& row) {
  SetUnits(FloorModulo(Local(row, 0), kNextUnit), kUnit, row.result());
}

void IntervalUnit(Row& row) {
  const TypeId family = row[0].type().id();
  const auto unit = static_cast<int>(row[1].integer());
  const int64_t value = row[0].integer();
  SetUnits(unit == 0 ? value : value % IntervalUnitSize(family, unit - 1),
           IntervalUnitSize(family, unit), row.result());
}

void CountSinceEpoch(Row& row) {
  row.result().SetInteger(FloorDivide(row[0].integer(), row[1].integer()));
}

void FromCountSinceEpoch(Row& row) {
  if (row[0].type().is_integral())
    return SetIntegerOrFail(row[0].exact() * row[1].integer(), row.result());
  if (row[0].type().is_floating() && !std::isfinite(row[0].real())) return;
  Convert(row[0], row.result(), row);
}

int64_t FieldIn(Cell field, int64_t low, int64_t high, std::string_view name) {
  if (field.integer() < low || field.integer() > high) {
    Fail("DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION", "The {} must be from {} to {}, not {}.",
         name, low, high, field.integer());
  }
  return field.integer();
}

int64_t DayOfFields(const Row& row) {
  const auto year = static_cast<int32_t>(FieldIn(row[0], -999'999'999, 999'999'999, "year"));
  const auto month = static_cast<int>(FieldIn(row[1], 1, 12, "month"));
  const auto day = static_cast<int>(FieldIn(row[2], 1, DaysInMonth(year, month), "day"));
  return DaysSinceEpoch({year, month, day});
}

void MakeDate(Row& row) { row.result().SetInteger(InRange(DayOfFields(row), kDate)); }

void MakeTimestamp(Row& row) {
  const Int128 micros = row[5].decimal();
  if (micros < 0 || micros > kMicrosPerMinute) {
    const bool in_leap_second = micros > 0 && micros < kMicrosPerMinute + kMicrosPerSecond;
    Fail(in_leap_second ? "INVALID_FRACTION_OF_SECOND"
                        : "DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION",
         "The second must be from 0 to 60, not {}.", Show(row[5]));
  }
  const Int128 local = Int128{DayOfFields(row)} * kMicrosPerDay +
                       FieldIn(row[3], 0, 23, "hour") * kMicrosPerHour +
                       FieldIn(row[4], 0, 59, "minute") * kMicrosPerMinute + micros;
  const TimeZone& zone =
      row.size() == 7 ? row.RequireZone(row[6].text()) : row.ZoneOf(row.result().type());
  row.result().SetInteger(zone.ToInstant(InRange(local, kLong)));
}

Int128 MonthsOfFields(const Row& row) { return row[0].exact() * 12 + row[1].exact(); }

// The last three arguments are hours, minutes, and seconds with six decimal places.
Int128 MicrosOfFields(const Row& row) {
  const size_t last = row.size() - 1;
  return row[last - 2].exact() * kMicrosPerHour + row[last - 1].exact() * kMicrosPerMinute +
         row[last].exact();
}

void MakeYearMonthInterval(Row& row) { SetIntegerOrFail(MonthsOfFields(row), row.result()); }

void MakeDayTimeInterval(Row& row) {
  SetIntegerOrFail(row[0].exact() * kMicrosPerDay + MicrosOfFields(row), row.result());
}

void MakeCalendarInterval(Row& row) {
  SetIntegerOrFail(MonthsOfFields(row), row.result().Field(0));
  SetIntegerOrFail(row[2].exact() * 7 + row[3].exact(), row.result().Field(1));
  SetIntegerOrFail(MicrosOfFields(row), row.result().Field(2));
}

void FromUtc(Row& row) {
  row.result().SetInteger(row.RequireZone(row[1].text()).ToLocal(row[0].integer()));
}
void ToUtc(Row& row) {
  row.result().SetInteger(row.RequireZone(row[1].text()).ToInstant(row[0].integer()));
}

void ConvertTimezone(Row& row) {
  const int64_t instant = row.RequireZone(row[0].text()).ToInstant(row[2].integer());
  row.result().SetInteger(row.RequireZone(row[1].text()).ToLocal(instant));
}

void Sequence(Row& row) {
  const int64_t unit = row[0].type().id() == kDate ? kMicrosPerDay : 1;
  const int64_t start = InRange(row[0].exact() * unit, kLong);
  const int64_t stop = InRange(row[1].exact() * unit, kLong);
  const Span step = row.size() == 3 ? SpanOf(row[2]) : Span{.days = start <= stop ? 1 : -1};
  const Int128 stride = (step.months * 28 + step.days) * kMicrosPerDay + step.micros;
  const bool too_fine = unit > 1 && step.months == 0 && step.days == 0;
  if (too_fine || (start != stop && (stride == 0 || (stride < 0) != (stop < start)))) {
    Fail("INVALID_PARAMETER_VALUE.SEQUENCE_BOUNDARIES", "The steps do not lead from {} to {}.",
         Show(row[0]), Show(row[1]));
  }
  if (stride != 0) row.Reserve((Int128{stop} - start) / stride);

  row.result().StartList();
  for (int64_t i = 0; i == 0 || stride != 0; ++i) {
    const int64_t moment = AddToInstant(start, step * i, row.ZoneOf(row[0].type()));
    if (stride > 0 ? moment > stop : moment < stop) break;
    row.result().Append().SetInteger(FloorDivide(moment, unit));
  }
}

constexpr Kernel kKernels[] = {
    {"add_interval", AddInterval},
    {"add_months", AddMonths},
    {"timestampadd", TimestampAdd},
    {"subtract_moments", SubtractMoments},
    {"timestampdiff", TimestampDiff},
    {"months_between", MonthsBetween},
    {"next_day", NextDay},
    {"trunc", TruncateDate},
    {"date_trunc", TruncateTimestamp},
    {"hour", TimeField<kMicrosPerHour, kMicrosPerDay>},
    {"minute", TimeField<kMicrosPerMinute, kMicrosPerHour>},
    {"second", TimeField<kMicrosPerSecond, kMicrosPerMinute>},
    {"interval_unit", IntervalUnit},
    {"count_since_epoch", CountSinceEpoch},
    {"from_count_since_epoch", FromCountSinceEpoch},
    {"make_date", MakeDate},
    {"make_timestamp", MakeTimestamp},
    {"make_ym_interval", MakeYearMonthInterval},
    {"make_dt_interval", MakeDayTimeInterval},
    {"make_interval", MakeCalendarInterval},
    {"from_utc_timestamp", FromUtc},
    {"to_utc_timestamp", ToUtc},
    {"convert_timezone", ConvertTimezone},
    {"sequence_of_moments", Sequence},
};

}  // namespace

Kernels DatetimeKernels() { return kKernels; }

}  // namespace bayou::engine
