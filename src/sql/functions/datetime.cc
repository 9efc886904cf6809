// Dates, timestamps and intervals.

#include <algorithm>
#include <array>

#include "base/calendar.h"
#include "base/error.h"
#include "base/interval_text.h"
#include "base/text.h"
#include "sql/functions/cast.h"
#include "sql/functions/coercion.h"
#include "sql/functions/literal.h"
#include "sql/functions/table.h"

namespace bayou::sql {
namespace {

using enum TypeId;

constexpr std::string_view kDefaultPattern = "yyyy-MM-dd HH:mm:ss";

int64_t LocalStart(const Context& context) {
  return context.find_zone(context.zone_id)->ToLocal(context.start_time);
}

Term Now(Invocation& call) { return Literal(call.context.start_time, kTimestamp); }
Term LocalNow(Invocation& call) { return Literal(LocalStart(call.context), kTimestampNtz); }

Term Today(Invocation& call) {
  return Literal(FloorDivide(LocalStart(call.context), kMicrosPerDay), kDate);
}

Term TimestampAdd(Invocation& call) {
  call.Coerce(1, "bigint");
  call.Coerce(2, "timestamp|timestamp_ntz");
  return call.Kernel("timestampadd", call[2].type, call.arguments);
}

Term TimestampDiff(Invocation& call) {
  call.Coerce(1, "timestamp");
  call.Coerce(2, "timestamp");
  return call.Kernel("timestampdiff", kLong, call.arguments);
}

Term AddDays(Invocation& call) {
  if (call.size() == 3) return TimestampAdd(call);
  call.Coerce(0, "date");
  if (call[1].type == kLong || (call[1].type.is_numeric() && !call[1].type.is_integral())) {
    call.Mismatch("UNEXPECTED_INPUT_TYPE", "needs an INT, SMALLINT or TINYINT number of days");
  }
  call.Coerce(1, "int");
  return Infix(call.target(), kDate, call.arguments);
}

Term DateDiff(Invocation& call) {
  if (call.size() == 3) return TimestampDiff(call);
  call.Coerce(0, "date");
  call.Coerce(1, "date");
  return Native("({} - {})::INTEGER", kInteger, call.arguments);
}

struct DateField {
  // Spark's spellings, each between spaces.
  std::string_view names;
  std::string_view function;
  // Its position among the units of an interval, if it is one.
  std::optional<int> unit;
};

constexpr std::array kDateFields = {
    DateField{" year y years yr yrs ", "year", 0},
    DateField{" month mon mons months ", "month", 1},
    DateField{" day d days ", "day", 0},
    DateField{" hour h hours hr hrs ", "hour", 1},
    DateField{" minute m min mins minutes ", "minute", 2},
    DateField{" second s sec seconds secs ", "second", 3},
    DateField{" quarter qtr ", "quarter"},
    DateField{" week w weeks ", "weekofyear"},
    DateField{" dayofweek dow ", "dayofweek"},
    DateField{" doy ", "dayofyear"},
    DateField{" dayofweek_iso dow_iso ", "isodow"},
    DateField{" yearofweek ", "isoyear"},
};

std::optional<Term> ExtractFromInterval(const Invocation& call, const Term& source,
                                        const DateField& field) {
  const bool of_months = field.function == "year" || field.function == "month";
  if (!field.unit || of_months != (source.type.id() == kYearMonthInterval)) return std::nullopt;
  if (*field.unit < source.type.first_unit() || *field.unit > source.type.last_unit()) {
    return std::nullopt;
  }
  const DataType type = *field.unit == 0   ? kInteger
                        : *field.unit == 3 ? DataType::Decimal(8, 6)
                                           : kByte;
  return call.Kernel("interval_unit", type, {source, IntegerLiteral(*field.unit)});
}

Term ExtractFromMoment(Invocation& call, std::string_view function) {
  if (function == "second") {
    call.Coerce(1, "timestamp|timestamp_ntz");
    return call.Kernel("second", DataType::Decimal(8, 6), {call[1]});
  }
  if (!function.starts_with("iso")) return call.Apply(function, {call[1]});
  call.Coerce(1, "date");
  return Native(Format("{}({{}})::INTEGER", function), kInteger, {call[1]});
}

Term Extract(Invocation& call) {
  const Value written = call.Constant(0);
  if (IsNull(written)) return NullLiteral(kDouble);
  const std::string name = ToLower(std::get<std::string>(written));
  const auto* field = std::ranges::find_if(kDateFields, [&](const DateField& candidate) {
    return candidate.names.find(" " + name + " ") != std::string_view::npos;
  });
  if (field != kDateFields.end()) {
    if (!IsInterval(call[1].type)) return ExtractFromMoment(call, field->function);
    if (std::optional<Term> term = ExtractFromInterval(call, call[1], *field)) return *term;
  }
  Fail("INVALID_EXTRACT_FIELD", "Cannot extract `{}` from {}.", name, Describe(call[1].type));
}

// to_date and to_timestamp: a cast, unless there is text and a pattern.
template <TypeId kType>
Term ToMoment(Invocation& call) {
  if (call.size() == 1 || IsDatetime(call[0].type)) {
    if (kType != kTimestamp) call.Coerce(0, "string|date|timestamp|timestamp_ntz");
    return Cast(call[0], kType, call.context, call.lenient() ? CastMode::kTry : CastMode::kAnsi);
  }
  call.Coerce(0, "string");
  const Term moment =
      call.Kernel("parse_timestamp", kType == kDate ? kTimestamp : kType, call.arguments);
  return Cast(moment, kType, call.context);
}

Term UnixTimestamp(Invocation& call) {
  call.Default(0, Now(call));
  call.Default(1, StringLiteral(kDefaultPattern));
  const Term instant = Cast(call.Apply("to_timestamp", call.arguments), kTimestamp, call.context);
  return Native("(epoch_us({}) // 1000000)", kLong, {instant});
}

Term FromUnixTime(Invocation& call) {
  call.Default(1, StringLiteral(kDefaultPattern));
  return call.Apply("date_format", {call.Apply("timestamp_seconds", {call[0]}), call[1]});
}

template <int64_t kMicrosPerUnit>
Term CountSinceEpoch(Invocation& call) {
  return call.Kernel("count_since_epoch", kLong, {call[0], LongLiteral(kMicrosPerUnit)});
}

template <int64_t kMicrosPerUnit>
Term FromCountSinceEpoch(Invocation& call) {
  return call.Kernel("from_count_since_epoch", kTimestamp, {call[0], LongLiteral(kMicrosPerUnit)});
}

template <TypeId kType>
Term MakeTimestamp(Invocation& call) {
  call.CastTo(5, DataType::Decimal(16, 6));
  return call.Kernel("make_timestamp", kType, call.arguments);
}

// The arguments are counts of units, of which only the last of `kUnits`, seconds, has a fraction.
template <size_t kUnits>
Term MakeInterval(Invocation& call) {
  while (call.size() < kUnits)
    call.arguments.push_back(IntegerLiteral(0));
  if (kUnits == 2) return call.Kernel(kYearMonthInterval);
  call.CastTo(kUnits - 1, DataType::Decimal(18, 6));
  return call.Kernel(kUnits == 4 ? kDayTimeInterval : CalendarIntervalType());
}

Term ConvertTimezone(Invocation& call) {
  if (call.size() == 2) {
    call.arguments.insert(call.arguments.begin(), StringLiteral(call.context.zone_id));
  }
  call.Coerce(1, "string");
  call.Coerce(2, "timestamp_ntz");
  return call.Kernel(kTimestampNtz);
}

template <char kLetter>
Term ShortName(Invocation& call) {
  return call.Apply("date_format", {call[0], StringLiteral(std::string(3, kLetter))});
}

constexpr std::string_view kTimeParts = "int, int, int, int, int, numeric";
constexpr std::string_view kTimePartsAndZone = "int, int, int, int, int, numeric, string?";

constexpr Function kFunctions[] = {
    {"current_timestamp", "", Now},
    {"now", "", Now},
    {"localtimestamp", "", LocalNow},
    {"current_date", "", Today},
    {"curdate", "", Today},
    {"year", "date", ByDuckDb<kInteger>, "year({})::INTEGER"},
    {"quarter", "date", ByDuckDb<kInteger>, "quarter({})::INTEGER"},
    {"month", "date", ByDuckDb<kInteger>, "month({})::INTEGER"},
    {"day", "date", ByDuckDb<kInteger>, "day({})::INTEGER"},
    {"dayofmonth", "date", ByDuckDb<kInteger>, "day({})::INTEGER"},
    {"dayofyear", "date", ByDuckDb<kInteger>, "dayofyear({})::INTEGER"},
    {"dayofweek", "date", ByDuckDb<kInteger>, "(dayofweek({}) + 1)::INTEGER"},
    {"weekday", "date", ByDuckDb<kInteger>, "(isodow({}) - 1)::INTEGER"},
    {"weekofyear", "date", ByDuckDb<kInteger>, "week({})::INTEGER"},
    {"dayname", "date", ShortName<'E'>},
    {"monthname", "date", ShortName<'M'>},
    {"hour", "timestamp|timestamp_ntz", ByKernel<kInteger>},
    {"minute", "timestamp|timestamp_ntz", ByKernel<kInteger>},
    {"second", "timestamp|timestamp_ntz", ByKernel<kInteger>},
    {"extract", "string, any", Extract},
    {"date_part", "string, any", Extract},
    {"datepart", "string, any", Extract},
    {"date_add", "any, any, any?", AddDays, "+"},
    {"dateadd", "any, any, any?", AddDays, "+"},
    {"date_sub", "any, any", AddDays, "-"},
    {"datediff", "any, any, any?", DateDiff},
    {"date_diff", "any, any, any?", DateDiff},
    {"timestampadd", "string, any, any", TimestampAdd},
    {"timestampdiff", "string, any, any", TimestampDiff},
    {"timediff", "string, any, any", TimestampDiff},
    {"add_months", "date, int", ByKernel<kDate>},
    {"months_between", "timestamp, timestamp, boolean?", ByKernel<kDouble>},
    {"last_day", "date", ByDuckDb<kDate>, "last_day({})"},
    {"next_day", "date, string", ByKernel<kDate>},
    {"trunc", "date, string", ByKernel<kDate>},
    {"date_trunc", "string, timestamp", ByKernel<kTimestamp>},
    {"date_format", "timestamp, string", ByKernel<kString>},
    {"to_date", "any, string?", ToMoment<kDate>},
    {"try_to_date", "any, string?", ToMoment<kDate>},
    {"to_timestamp", "any, string?", ToMoment<kTimestamp>},
    {"try_to_timestamp", "any, string?", ToMoment<kTimestamp>},
    {"to_timestamp_ltz", "any, string?", ToMoment<kTimestamp>},
    {"to_timestamp_ntz", "any, string?", ToMoment<kTimestampNtz>},
    {"unix_timestamp", "only string|date|timestamp|timestamp_ntz?, string?", UnixTimestamp},
    {"to_unix_timestamp", "only string|date|timestamp|timestamp_ntz, string?", UnixTimestamp},
    {"from_unixtime", "bigint, string?", FromUnixTime},
    {"unix_date", "only date", ByDuckDb<kInteger>, "({} - DATE '1970-01-01')::INTEGER"},
    {"date_from_unix_date", "int", ByDuckDb<kDate>, "make_date({})"},
    {"unix_seconds", "only timestamp", CountSinceEpoch<kMicrosPerSecond>},
    {"unix_millis", "only timestamp", CountSinceEpoch<1000>},
    {"unix_micros", "only timestamp", CountSinceEpoch<1>},
    {"timestamp_seconds", "only numeric", FromCountSinceEpoch<kMicrosPerSecond>},
    {"timestamp_millis", "integral", FromCountSinceEpoch<1000>},
    {"timestamp_micros", "integral", FromCountSinceEpoch<1>},
    {"make_date", "int, int, int", ByKernel<kDate>},
    {"make_timestamp", kTimePartsAndZone, MakeTimestamp<kTimestamp>},
    {"try_make_timestamp", kTimePartsAndZone, MakeTimestamp<kTimestamp>},
    {"make_timestamp_ltz", kTimePartsAndZone, MakeTimestamp<kTimestamp>},
    {"try_make_timestamp_ltz", kTimePartsAndZone, MakeTimestamp<kTimestamp>},
    {"make_timestamp_ntz", kTimeParts, MakeTimestamp<kTimestampNtz>},
    {"try_make_timestamp_ntz", kTimeParts, MakeTimestamp<kTimestampNtz>},
    {"make_ym_interval", "int?, int?", MakeInterval<2>},
    {"make_dt_interval", "int?, int?, int?, numeric?", MakeInterval<4>},
    {"make_interval", "int?, int?, int?, int?, int?, int?, numeric?", MakeInterval<7>},
    {"from_utc_timestamp", "timestamp, string", ByKernel<kTimestamp>},
    {"to_utc_timestamp", "timestamp, string", ByKernel<kTimestamp>},
    {"convert_timezone", "string, any, any?", ConvertTimezone},
};

}  // namespace

Family DatetimeFunctions() { return {"Dates and times", FunctionKind::kScalar, kFunctions}; }

}  // namespace bayou::sql
