// Aggregates. Where DuckDB has none that agrees with Spark's, a kernel reads the group as a list.

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/interval_text.h"
#include "sql/functions/cast.h"
#include "sql/functions/coercion.h"
#include "sql/functions/compose.h"
#include "sql/functions/literal.h"
#include "sql/functions/order.h"
#include "sql/functions/table.h"

namespace bayou::sql {
namespace {

using enum TypeId;

// Calls one of DuckDB's aggregates with the modifiers of `call`. `order` follows the inputs.
Term Aggregate(const Invocation& call, std::string_view function, const DataType& type,
               Terms inputs, std::string_view order = "") {
  if (!call.within_group.empty()) {
    Fail("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "`{}` takes no WITHIN GROUP.",
         call.name);
  }
  if (call.ignore_nulls) {
    Fail("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX",
         "`{}` takes no IGNORE NULLS or RESPECT NULLS.", call.name);
  }
  if (call.distinct && call.window) {
    Fail("DISTINCT_WINDOW_FUNCTION_UNSUPPORTED", "`{}` cannot be DISTINCT over a window.",
         call.name);
  }
  std::string sql = Format("({}({}{}{})", function, call.distinct ? "DISTINCT " : "",
                           Native("{}", type, inputs).sql, order);
  if (call.filter) {
    inputs.push_back(Condition(*call.filter));
    sql += " FILTER (WHERE " + inputs.back().sql + ")";
  }
  if (call.window) sql += " OVER " + call.window->sql;

  Term term = Derive(sql + ")", type, inputs);
  term.nullable = true;
  term.foldable = false;
  return term;
}

template <TypeId kResult>
Term Direct(Invocation& call) {
  return Aggregate(call, call.target(), kResult, call.arguments);
}

Term KeepingType(Invocation& call) {
  call.RequireOrderable(call.arguments.back().type);
  return Aggregate(call, call.target(), call[0].type, call.arguments);
}

Term ExtremeBy(Invocation& call) {
  return Aggregate(call, call.target(), call[0].type, {call[0], OrderKey(call[1])});
}

Term Extreme(Invocation& call) {
  if (!call[0].type.is_nested()) return KeepingType(call);
  return Aggregate(call, Format("arg_{}", call.target()), call[0].type,
                   {call[0], OrderKey(call[0])});
}

Term Count(Invocation& call) {
  if (call.size() > 1) {
    Schema fields;
    for (const Term& argument : call.arguments) {
      fields.push_back({std::to_string(fields.size()), argument.type});
    }
    call.arguments = {call.Kernel("complete_row", DataType::Struct(fields), call.arguments)};
  }
  Term term = Aggregate(call, call.size() == 0 ? "count_star" : "count", kLong, call.arguments);
  term.nullable = false;
  return term;
}

Term CountIf(Invocation& call) {
  call[0] = Native("(CASE WHEN {} THEN TRUE END)", kBoolean, {call[0]});
  return Count(call);
}

Term CountDistinct(Invocation& call) {
  call.arguments.resize(1);
  call.distinct = true;
  return Count(call);
}

// The exact sum of integers, intervals or decimals, in 38 digits.
Term WideSum(const Invocation& call, const Term& value) {
  const DataType type = DataType::Decimal(DataType::kMaxPrecision,
                                          value.type.id() == kDecimal ? value.type.scale() : 0);
  return NativeCast(Aggregate(call, "sum", type, {value}), type);
}

DataType Widened(const DataType& decimal, int digits, int places) {
  return DataType::Decimal(std::min(decimal.precision() + digits, DataType::kMaxPrecision),
                           std::min(decimal.scale() + places, DataType::kMaxPrecision));
}

Term Sum(Invocation& call) {
  const DataType type = call[0].type;
  if (type.is_floating()) {
    return Aggregate(call, "sum", kDouble, {Cast(call[0], kDouble, call.context)});
  }
  const DataType result = type.is_integral() ? kLong
                          : IsInterval(type) ? type
                                             : Widened(type, 10, 0);
  return call.Kernel("narrow_sum", result, {WideSum(call, call[0])});
}

Term Average(Invocation& call) {
  const DataType type = call[0].type;
  if (type.is_integral() || type.is_floating()) {
    return Aggregate(call, "avg", kDouble, {Cast(call[0], kDouble, call.context)});
  }
  return call.Kernel("average", IsInterval(type) ? DataType(type.id()) : Widened(type, 4, 4),
                     {WideSum(call, call[0]), Aggregate(call, "count", kLong, {call[0]})});
}

// The target is "first" or "last".
Term FirstOrLast(Invocation& call) {
  const bool skips_nulls = std::exchange(call.ignore_nulls, {})
                               .value_or(call.size() == 2 && call.Constant(1) == Value(int64_t{1}));
  if (call.window && !call.filter) {
    return Aggregate(call, Format("{}_value", call.target()), call[0].type, {call[0]},
                     skips_nulls ? " IGNORE NULLS" : "");
  }
  if (skips_nulls) {
    const Term present = call.Apply("isnotnull", {call[0]});
    call.filter = call.filter ? call.Apply("and", {*call.filter, present}) : present;
  }
  return Aggregate(call, call.target(), call[0].type, {call[0]});
}

// The group's values, NULLs included. NULL if it has no row.
Term Gather(const Invocation& call, const Term& value) {
  return Aggregate(call, "list", DataType::Array(value.type), {value});
}

Term Collect(Invocation& call) {
  if (call.target() == "collect_set") {
    call.RequireOrderable(call[0].type);
    call.distinct = !call.window;
  }
  const bool skips_nulls = std::exchange(call.ignore_nulls, {}).value_or(true);
  const Term values = Gather(call, call[0]);
  Term term = call.Kernel(call.target(), values.type, {values, BooleanLiteral(skips_nulls)});
  term.nullable = false;
  return term;
}

Term ListAgg(Invocation& call) {
  call.Default(1, StringLiteral(""));
  const Value separator = call.Constant(1);
  const std::string order = OrderByClause(std::exchange(call.within_group, {}));
  if (call[0].type.is_nested()) call.Coerce(0, "string");
  const Term values = Aggregate(call, "list", DataType::Array(call[0].type), {call[0]}, order);
  const Term texts = Cast(values, DataType::Array(kString), call.context);
  return call.Kernel(
      "listagg", kString,
      {texts, StringLiteral(IsNull(separator) ? "" : std::get<std::string>(separator))});
}

// Moves the key of WITHIN GROUP to the front of the arguments, and tells whether it descends.
bool TakeOrderedValue(Invocation& call) {
  if (call.within_group.size() != 1) {
    Fail("INVALID_WITHIN_GROUP_EXPRESSION.WITHIN_GROUP_MISSING",
         "`{}` needs WITHIN GROUP (ORDER BY ...) with one key.", call.name);
  }
  const SortKey key = std::move(call.within_group[0]);
  call.within_group.clear();
  call.arguments.insert(call.arguments.begin(), key.term);
  return key.descending;
}

// `value` is the first argument, or a struct of it and its frequency.
Term PercentileOf(Invocation& call, const Term& value, bool descending) {
  if (!call[1].foldable || call[1].literal == Value())
    call.Mismatch("NON_FOLDABLE_INPUT", "needs constant percentages");
  const DataType type = call[0].type;
  const bool several = call[1].type.id() == kArray;
  call.CastTo(1, several ? DataType::Array(kDouble) : kDouble);
  return call.Kernel(call.target(), several ? DataType::Array(type) : type,
                     {Gather(call, value), call[1], BooleanLiteral(descending)});
}

Term Percentile(Invocation& call) {
  const bool descending = call.function.name.starts_with("percentile_") && TakeOrderedValue(call);
  call.Default(1, Literal(0.5, kDouble));
  call.Coerce(0, "double");
  if (call.size() == 2) return PercentileOf(call, call[0], descending);
  call[0].name = "value";
  call[2].name = "frequency";
  return PercentileOf(call, MakeStruct(Terms{call[0], call[2]}), descending);
}

Term ApproximatePercentile(Invocation& call) { return PercentileOf(call, call[0], false); }

// Of equally frequent values, gives the lowest, or the highest in descending order.
Term Mode(Invocation& call) {
  const bool descending = call.size() == 0 && TakeOrderedValue(call);
  call.RequireOrderable(call[0].type);
  return call.Kernel("mode", call[0].type, {Gather(call, call[0]), BooleanLiteral(descending)});
}

Term Moment(Invocation& call) {
  return call.Kernel(call.target(), kDouble, {Gather(call, call[0])});
}

// DuckDB gives NaN where Spark has no answer. Spark's own NaN comes from values that are not
// finite.
Term Regression(Invocation& call) {
  return Native("(CASE WHEN isnan({}) THEN 'NaN'::DOUBLE ELSE nullif({}, 'NaN'::DOUBLE) END)",
                kDouble,
                {Aggregate(call, "covar_samp", kDouble, call.arguments), Direct<kDouble>(call)});
}

constexpr Function kFunctions[] = {
    {"count", "any...", Count},
    {"count_if", "boolean", CountIf},
    {"approx_count_distinct", "any, double?", CountDistinct},
    {"sum", "numeric|interval", Sum},
    {"try_sum", "numeric|interval", Sum},
    {"avg", "numeric|interval", Average},
    {"mean", "numeric|interval", Average},
    {"try_avg", "numeric|interval", Average},
    {"min", "any", Extreme},
    {"max", "any", Extreme},
    {"min_by", "any, any", ExtremeBy, "arg_min_null"},
    {"max_by", "any, any", ExtremeBy, "arg_max_null"},
    {"first", "any, boolean?", FirstOrLast},
    {"first_value", "any, boolean?", FirstOrLast, "first"},
    {"any_value", "any, boolean?", FirstOrLast, "first"},
    {"last", "any, boolean?", FirstOrLast},
    {"last_value", "any, boolean?", FirstOrLast, "last"},
    {"bool_and", "boolean", Direct<kBoolean>},
    {"every", "boolean", Direct<kBoolean>, "bool_and"},
    {"bool_or", "boolean", Direct<kBoolean>},
    {"any", "boolean", Direct<kBoolean>, "bool_or"},
    {"some", "boolean", Direct<kBoolean>, "bool_or"},
    {"bit_and", "integral", KeepingType},
    {"bit_or", "integral", KeepingType},
    {"bit_xor", "integral", KeepingType},
    {"collect_list", "any", Collect},
    {"array_agg", "any", Collect, "collect_list"},
    {"collect_set", "any", Collect},
    {"listagg", "any, string?", ListAgg},
    {"string_agg", "any, string?", ListAgg},
    {"stddev", "double", Direct<kDouble>, "stddev_samp"},
    {"std", "double", Direct<kDouble>, "stddev_samp"},
    {"stddev_samp", "double", Direct<kDouble>},
    {"stddev_pop", "double", Direct<kDouble>},
    {"variance", "double", Direct<kDouble>, "var_samp"},
    {"var_samp", "double", Direct<kDouble>},
    {"var_pop", "double", Direct<kDouble>},
    {"skewness", "double", Moment},
    {"kurtosis", "double", Moment},
    {"corr", "double, double", Regression},
    {"covar_samp", "double, double", Direct<kDouble>},
    {"covar_pop", "double, double", Direct<kDouble>},
    {"regr_count", "numeric, numeric", Count},
    {"regr_avgx", "double, double", Direct<kDouble>},
    {"regr_avgy", "double, double", Direct<kDouble>},
    {"regr_sxx", "double, double", Direct<kDouble>},
    {"regr_sxy", "double, double", Direct<kDouble>},
    {"regr_syy", "double, double", Direct<kDouble>},
    {"regr_slope", "double, double", Regression},
    {"regr_intercept", "double, double", Regression},
    {"regr_r2", "double, double", Regression},
    {"median", "numeric", Percentile, "percentile"},
    {"percentile", "numeric, double|array, integral?", Percentile},
    {"percentile_cont", "double", Percentile, "percentile"},
    {"percentile_disc", "double", Percentile},
    {"percentile_approx", "numeric|date|timestamp|timestamp_ntz, double|array, integral?",
     ApproximatePercentile, "percentile_disc"},
    {"approx_percentile", "numeric|date|timestamp|timestamp_ntz, double|array, integral?",
     ApproximatePercentile, "percentile_disc"},
    {"mode", "any?, boolean?", Mode},
};

}  // namespace

Family AggregateFunctions() { return {"Aggregates", FunctionKind::kAggregate, kFunctions}; }

}  // namespace bayou::sql
