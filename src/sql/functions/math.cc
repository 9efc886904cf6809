// Rounding, and the functions of real numbers.

#include <algorithm>
#include <numbers>

#include "sql/functions/coercion.h"
#include "sql/functions/literal.h"
#include "sql/functions/table.h"

namespace bayou::sql {
namespace {

using enum TypeId;

DataType RoundedType(const DataType& type, int64_t places) {
  if (type.id() != kDecimal) return type;
  const int64_t whole = std::max<int64_t>(type.precision() - type.scale(), -places) + 1;
  const auto scale = static_cast<int>(std::clamp<int64_t>(places, 0, type.scale()));
  return DataType::Decimal(
      static_cast<int>(std::min<int64_t>(whole + scale, DataType::kMaxPrecision)), scale);
}

Term Round(Invocation& call) {
  call.Default(1, IntegerLiteral(0));
  const Value places = call.Constant(1);
  return call.Kernel(RoundedType(call[0].type, IsNull(places) ? 0 : std::get<int64_t>(places)));
}

Term FloorOrCeiling(Invocation& call) {
  const DataType type = call[0].type;
  if (call.size() == 2) {
    call.CastTo(0, DecimalFor(type));
    return Round(call);
  }
  if (type.id() == kDecimal) return type.scale() == 0 ? call[0] : Round(call);
  if (type.is_floating()) return call.Kernel(kLong);
  call.CastTo(0, kLong);
  return call[0];
}

Term Log(Invocation& call) {
  return call.Kernel(call.size() == 1 ? "ln" : "log", kDouble, call.arguments);
}

Term Pi(Invocation& /*call*/) { return Literal(std::numbers::pi, kDouble); }
Term E(Invocation& /*call*/) { return Literal(std::numbers::e, kDouble); }

Term Random(Invocation& call) {
  if (call.size() == 1) call.Constant(0);
  Term term = call.Kernel(kDouble);
  term.nullable = false;
  return term;
}

constexpr Function kFunctions[] = {
    {"round", "numeric, int?", Round},
    {"bround", "numeric, int?", Round},
    {"floor", "numeric, int?", FloorOrCeiling},
    {"ceil", "numeric, int?", FloorOrCeiling},
    {"ceiling", "numeric, int?", FloorOrCeiling, "ceil"},
    {"rint", "double", ByKernel<kDouble>},
    {"sign", "double|interval", ByKernel<kDouble>},
    {"signum", "double|interval", ByKernel<kDouble>, "sign"},
    {"pow", "double, double", ByKernel<kDouble>},
    {"power", "double, double", ByKernel<kDouble>, "pow"},
    {"sqrt", "double", ByKernel<kDouble>},
    {"cbrt", "double", ByKernel<kDouble>},
    {"hypot", "double, double", ByKernel<kDouble>},
    {"exp", "double", ByKernel<kDouble>},
    {"expm1", "double", ByKernel<kDouble>},
    {"ln", "double", ByKernel<kDouble>},
    {"log", "double, double?", Log},
    {"log10", "double", ByKernel<kDouble>},
    {"log2", "double", ByKernel<kDouble>},
    {"log1p", "double", ByKernel<kDouble>},
    {"sin", "double", ByKernel<kDouble>},
    {"cos", "double", ByKernel<kDouble>},
    {"tan", "double", ByKernel<kDouble>},
    {"cot", "double", ByKernel<kDouble>},
    {"sec", "double", ByKernel<kDouble>},
    {"csc", "double", ByKernel<kDouble>},
    {"asin", "double", ByKernel<kDouble>},
    {"acos", "double", ByKernel<kDouble>},
    {"atan", "double", ByKernel<kDouble>},
    {"atan2", "double, double", ByKernel<kDouble>},
    {"sinh", "double", ByKernel<kDouble>},
    {"cosh", "double", ByKernel<kDouble>},
    {"tanh", "double", ByKernel<kDouble>},
    {"asinh", "double", ByKernel<kDouble>},
    {"acosh", "double", ByKernel<kDouble>},
    {"atanh", "double", ByKernel<kDouble>},
    {"degrees", "double", ByKernel<kDouble>},
    {"radians", "double", ByKernel<kDouble>},
    {"pi", "", Pi},
    {"e", "", E},
    {"factorial", "int", ByKernel<kLong>},
    {"width_bucket", "double, double, double, bigint", ByKernel<kLong>},
    {"conv", "string, int, int", ByKernel<kString>},
    {"bin", "bigint", ByKernel<kString>},
    {.name = "rand", .parameters = "integral?", .translate = Random, .deterministic = false},
    {"random", "integral?", Random, "rand", false},
    {.name = "randn", .parameters = "integral?", .translate = Random, .deterministic = false},
};

}  // namespace

Family MathFunctions() { return {"Mathematics", FunctionKind::kScalar, kFunctions}; }

}  // namespace bayou::sql
