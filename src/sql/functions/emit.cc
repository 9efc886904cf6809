#include "sql/functions/emit.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/functions/compose.h"

namespace bayou::sql {
namespace {

std::string JoinSql(std::span<const Term> terms, std::string_view separator) {
  std::string sql;
  for (const Term& term : terms) {
    if (!sql.empty()) sql += separator;
    sql += term.sql;
  }
  return sql;
}

// The kernels that have a result for all arguments, and that filters and keys often use.
constexpr std::string_view kInfallibleKernels[] = {
    "upper",           "lower",          "initcap", "substring",
    "right",           "trim",           "ltrim",   "rtrim",
    "substring_index", "translate",      "reverse", "locate",
    "concat",          "concat_ws",      "hash",    "xxhash64",
    "crc32",           "sha2",           "hex",     "base64",
    "get_json_object", "array_contains", "compare", "sort_key"};

}  // namespace

Term Derive(std::string sql, const DataType& type, std::span<const Term> inputs) {
  return {.sql = std::move(sql),
          .type = type,
          .nullable = std::ranges::any_of(inputs, &Term::nullable),
          .deterministic = std::ranges::all_of(inputs, &Term::deterministic),
          .foldable = std::ranges::all_of(inputs, &Term::foldable),
          .fallible = std::ranges::any_of(inputs, &Term::fallible)};
}

Term Native(std::string_view pattern, const DataType& type, const Terms& arguments) {
  constexpr std::string_view kHole = "{}";
  std::string sql;
  std::span<const Term> rest = arguments;
  for (size_t hole = pattern.find(kHole); hole != pattern.npos; hole = pattern.find(kHole)) {
    sql += pattern.substr(0, hole);
    pattern.remove_prefix(hole + kHole.size());
    const size_t count = pattern.find(kHole) == pattern.npos ? rest.size() : 1;
    sql += JoinSql(rest.first(count), ", ");
    rest = rest.subspan(count);
  }
  sql += pattern;
  return Derive(std::move(sql), type, arguments);
}

Term Infix(std::string_view separator, const DataType& type, const Terms& arguments) {
  return Derive("(" + JoinSql(arguments, Format(" {} ", separator)) + ")", type, arguments);
}

Term Kernel(KernelCall call, const Terms& arguments, std::string_view function) {
  for (const Term& argument : arguments) {
    call.arguments.push_back(argument.type);
  }
  if (std::ranges::count(kInfallibleKernels, call.name) > 0) function = kInfallibleKernelFunction;
  Term term = Derive(Format("{}({}{}{})", function, QuoteString(call.Encode()),
                            arguments.empty() ? "" : ", ", JoinSql(arguments, ", ")),
                     call.result, arguments);
  term.nullable = true;
  term.foldable &= function != kVolatileKernelFunction;
  return call.lenient || function == kInfallibleKernelFunction ? term : Fallible(std::move(term));
}

Term NativeCast(const Term& term, const DataType& type) {
  return Derive(term.sql + "::" + SpellType(type), type, {&term, 1});
}

Term Pinned(const Term& term) { return NativeCast(term, term.type); }

Term Fallible(Term term) {
  term.fallible = !term.foldable;
  return term;
}

Term Retype(Term term, const DataType& type) {
  term.type = type;
  return term;
}

Term Parameter(const DataType& type, Context& context) {
  return {.sql = Format("\"lambda {}\"", ++context.parameter_count), .type = type};
}

Term LambdaOf(const Terms& parameters, const Term& body) {
  Term lambda =
      Derive(Format("lambda {}: {}", JoinSql(parameters, ", "), body.sql), body.type, {&body, 1});
  lambda.foldable = false;
  return lambda;
}

Term Share(const Term& value, Context& context, const std::function<Term(const Term&)>& body) {
  // Bounds the growth of the text, however deeply such calls nest.
  constexpr size_t kLongestRepeated = 1000;
  if (value.deterministic && value.sql.size() <= kLongestRepeated) return body(value);
  return Let(value, context, body);
}

Value Evaluate(const Term& term, Context& context) {
  return term.literal ? *term.literal : context.evaluate(term);
}

bool IsUtc(const Context& context) {
  return context.zone_id == "UTC" || context.zone_id == "Etc/UTC";
}

DataType CalendarIntervalType() {
  return DataType::Struct({{"interval_months", TypeId::kInteger},
                           {"interval_days", TypeId::kInteger},
                           {"interval_microseconds", TypeId::kLong}});
}

DataType CheckedStruct(Schema fields) {
  if (fields.empty()) Fail("UNSUPPORTED_DATATYPE", "A struct needs at least one field.");
  std::set<std::string> names;
  for (const Field& field : fields) {
    if (field.name.empty() || !names.insert(FoldName(field.name)).second) {
      Fail("UNSUPPORTED_DATATYPE",
           "The fields of a struct need distinct, non-empty names. Rename the field {}.",
           SpellName(field.name));
    }
  }
  return DataType::Struct(std::move(fields));
}

void CheckStructs(const DataType& type) {
  if (type.id() == TypeId::kStruct) CheckedStruct(type.fields());
  for (const Field& field : type.fields()) {
    CheckStructs(field.type);
  }
}

}  // namespace bayou::sql
