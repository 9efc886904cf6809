#include "sql/functions/table.h"

#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/functions/cast.h"
#include "sql/functions/coercion.h"

namespace bayou::sql {

std::vector<Family> AllFamilies() {
  return {ComparisonOperators(),   ArithmeticOperators(), ConditionalFunctions(),
          ConversionFunctions(),   MathFunctions(),       StringFunctions(),
          PatternFunctions(),      DatetimeFunctions(),   ArrayFunctions(),
          MapAndStructFunctions(), LambdaFunctions(),     JsonFunctions(),
          HashFunctions(),         SessionFunctions(),    AggregateFunctions(),
          WindowFunctions(),       GeneratorFunctions()};
}

Invocation::Invocation(Call call, const Function& function, Context& context)
    : Call(std::move(call)), function(function), context(context) {}

std::string_view Invocation::target() const {
  if (!function.target.empty()) return function.target;
  return lenient() ? function.name.substr(std::string_view("try_").size()) : function.name;
}

void Invocation::Default(size_t position, Term term) {
  if (size() == position) arguments.push_back(std::move(term));
}

void Invocation::CastTo(size_t position, const DataType& type) {
  Term& argument = arguments[position];
  if (argument.type != type) argument = Cast(argument, type, context);
  argument.type = type;  // Equal types may differ in nullability.
}

void Invocation::Coerce(size_t position, std::string_view kind) {
  const std::optional<DataType> type = ImplicitType(arguments[position].type, kind);
  if (!type) {
    Mismatch("UNEXPECTED_INPUT_TYPE", Format("needs {} as argument {}", kind, position + 1));
  }
  CastTo(position, *type);
}

DataType Invocation::Unify(size_t first, size_t step, bool promote_strings) {
  std::vector<DataType> types;
  for (size_t i = first; i < size(); i += step) {
    types.push_back(arguments[i].type);
  }
  const std::optional<DataType> common = CommonType(types, promote_strings);
  if (!common) Mismatch("DATA_DIFF_TYPES", "needs values that have a type in common");
  for (size_t i = first; i < size(); i += step) {
    CastTo(i, *common);
  }
  return *common;
}

Value Invocation::Constant(size_t position) {
  if (!arguments[position].foldable) {
    Mismatch("NON_FOLDABLE_INPUT", Format("needs a constant as argument {}", position + 1));
  }
  return Evaluate(arguments[position], context);
}

void Invocation::RequireOrderable(const DataType& type) const {
  if (!IsOrderable(type)) Mismatch("INVALID_ORDERING_TYPE", "cannot compare maps or variants");
}

Term Invocation::Kernel(std::string_view kernel, const DataType& result, const Terms& terms) const {
  return sql::Kernel({std::string(kernel), result, {}, context.zone_id, lenient()}, terms,
                     function.deterministic ? kKernelFunction : kVolatileKernelFunction);
}

Term Invocation::Apply(std::string_view other, Terms terms) const {
  return sql::Apply(other, std::move(terms), context);
}

void Invocation::Mismatch(std::string_view subclass, std::string_view problem) const {
  constexpr size_t kMostShown = 8;
  std::vector<std::string> types;
  for (size_t i = 0; i < size() && i <= kMostShown; ++i) {
    types.push_back(i < kMostShown ? Describe(arguments[i].type) : "...");
  }
  Fail(Format("DATATYPE_MISMATCH.{}", subclass), "`{}` {}, but its arguments are {}.",
       function.name, problem, Join(types, ", "));
}

void Invocation::WrongCount(std::string_view expected) const {
  Fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "`{}` takes {}, but was given {} argument(s).",
       function.name, expected, size() + lambdas.size());
}

Term ByKernelKeepingType(Invocation& call) { return call.Kernel(call[0].type); }

Term ByKernelGivingStrings(Invocation& call) {
  return call.Kernel(DataType::Array(TypeId::kString));
}

}  // namespace bayou::sql
