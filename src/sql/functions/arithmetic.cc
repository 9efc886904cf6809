// Operators on numbers, intervals, dates and timestamps.

#include <algorithm>
#include <utility>

#include "base/interval_text.h"
#include "sql/functions/cast.h"
#include "sql/functions/coercion.h"
#include "sql/functions/literal.h"
#include "sql/functions/table.h"

namespace bayou::sql {
namespace {

using enum TypeId;

// The most digits that DuckDB computes in 64 bits. It does not widen past them unasked.
constexpr int kNarrowDigits = 18;

[[noreturn]] void FailOperands(const Invocation& call) {
  call.Mismatch("BINARY_OP_WRONG_TYPE", "is not defined for these types");
}

// Converts an operand that is a string. The try_ functions take a malformed one for NULL.
void ReadNumber(Invocation& call, size_t position, const DataType& type) {
  call[position] =
      Cast(call[position], type, call.context, call.lenient() ? CastMode::kTry : CastMode::kAnsi);
}

// Converts both operands to one numeric type, or each to a decimal of its own.
void UnifyNumbers(Invocation& call) {
  const std::optional<DataType> common = WiderType(call[0].type, call[1].type);
  if (!common || !(common->is_numeric() || *common == kVoid)) FailOperands(call);
  for (size_t i : {0, 1}) {
    if (call[i].type == kString) ReadNumber(call, i, *common);
    const bool own_decimal = common->id() == kDecimal && call[i].type != kVoid;
    call.CastTo(i, own_decimal ? DecimalFor(call[i]) : *common == kVoid ? kDouble : *common);
  }
}

int WholeDigits(const Term& term) { return term.type.precision() - term.type.scale(); }

// Past 38 digits, Spark gives up decimal places for whole digits, down to six.
DataType BoundedDecimal(int whole, int scale) {
  const int kept = std::max(std::min(scale, DataType::kMaxPrecision - whole), std::min(scale, 6));
  return DataType::Decimal(std::min(whole + kept, DataType::kMaxPrecision), kept);
}

// A sum, difference or product of decimals, whose exact result has these digits.
Term ExactDecimal(Invocation& call, std::string_view symbol, int whole, int scale) {
  const DataType type = BoundedDecimal(whole, scale);
  if (whole + scale > DataType::kMaxPrecision) return call.Kernel(type);
  const int widest = std::max(call[0].type.precision(), call[1].type.precision());
  if (type.precision() > kNarrowDigits && widest <= kNarrowDigits) {
    call.CastTo(0, DataType::Decimal(kNarrowDigits + 1, call[0].type.scale()));
  }
  return NativeCast(Infix(symbol, type, call.arguments), type);
}

Term Plain(Invocation& call, std::string_view symbol) {
  if (call.lenient()) return call.Kernel(call[0].type);
  const Term term = Infix(symbol, call[0].type, call.arguments);
  return term.type.is_integral() ? Fallible(term) : term;
}

Term AddNumbers(Invocation& call, std::string_view symbol) {
  if (IsInterval(call[0].type) || IsInterval(call[1].type)) {
    if (!WiderType(call[0].type, call[1].type)) FailOperands(call);
    return call.Kernel(call.Unify());
  }
  UnifyNumbers(call);
  if (call[0].type.id() != kDecimal) return Plain(call, symbol);
  return ExactDecimal(call, symbol, std::max(WholeDigits(call[0]), WholeDigits(call[1])) + 1,
                      std::max(call[0].type.scale(), call[1].type.scale()));
}

bool IsAnyInterval(const DataType& type) {
  return IsInterval(type) || type == CalendarIntervalType();
}

bool IsMoment(const DataType& type) { return IsDatetime(type) || type == kString; }

Term AddInterval(const Invocation& call, const Term& moment, const Term& interval) {
  const bool has_time = interval.type.id() == kDayTimeInterval && interval.type.last_unit() > 0;
  if (moment.type == kString && interval.type.id() == kYearMonthInterval) FailOperands(call);
  const bool widens = moment.type == kString || (moment.type == kDate && has_time);
  const Term start = widens ? Cast(moment, kTimestamp, call.context) : moment;
  const Term sum = call.Kernel("add_interval", start.type, {start, interval});
  return moment.type == kString ? Cast(sum, kString, call.context) : sum;
}

Term Add(Invocation& call) {
  if (call.size() == 1) {
    call.Coerce(0, "numeric|interval");
    return call[0];
  }
  for (size_t i : {0, 1}) {
    const Term& moment = call[i];
    const Term& other = call[1 - i];
    if (IsMoment(moment.type) && IsAnyInterval(other.type)) return AddInterval(call, moment, other);
    if (IsDatetime(moment.type) && other.type == kVoid) {
      return AddInterval(call, moment, Cast(other, kDayTimeInterval, call.context));
    }
    if (moment.type == kDate && other.type != kString)
      return call.Apply("date_add", {moment, other});
  }
  return AddNumbers(call, "+");
}

Term Negate(Invocation& call) {
  if (call[0].type != CalendarIntervalType()) call.Coerce(0, "numeric|interval");
  const Term& operand = call[0];
  // A negative interval stays a literal, since window frames need one.
  if (operand.literal && IsInterval(operand.type) && *operand.literal > Value(int64_t{0})) {
    return Literal(-std::get<int64_t>(*operand.literal), operand.type);
  }
  // DuckDB would widen the negative of the lowest integer.
  if (operand.type.is_numeric() && !operand.type.is_integral())
    return Pinned(Native("(- {})", operand.type, call.arguments));
  return call.Kernel("negate", operand.type, call.arguments);
}

Term SubtractMoments(Invocation& call) {
  const std::optional<DataType> common = WiderType(call[0].type, call[1].type);
  if (!common) FailOperands(call);
  call.Unify();
  const DataType type =
      *common == kDate ? DataType::Interval(kDayTimeInterval, 0, 0) : kDayTimeInterval;
  return call.Kernel("subtract_moments", type, call.arguments);
}

Term Subtract(Invocation& call) {
  if (call.size() == 1) return Negate(call);
  const DataType left = call[0].type;
  const DataType right = call[1].type;
  if (IsMoment(left) && IsAnyInterval(right)) {
    return AddInterval(call, call[0], call.Apply("-", {call[1]}));
  }
  if (left == kDate && !IsMoment(right) && right != kVoid)
    return call.Apply("date_sub", call.arguments);
  if (IsDatetime(left) || IsDatetime(right)) return SubtractMoments(call);
  return AddNumbers(call, "-");
}

Term ScaleInterval(Invocation& call) {
  if (call[1].type == kString) ReadNumber(call, 1, kDouble);
  call.Coerce(1, "numeric");
  return call.Kernel(call.target() == "divide" ? "divide_interval" : "multiply_interval",
                     call[0].type.id(), call.arguments);
}

Term Multiply(Invocation& call) {
  if (IsInterval(call[1].type)) std::swap(call[0], call[1]);
  if (IsInterval(call[0].type)) return ScaleInterval(call);
  UnifyNumbers(call);
  if (call[0].type.id() != kDecimal) return Plain(call, "*");
  return ExactDecimal(call, "*", WholeDigits(call[0]) + WholeDigits(call[1]) + 1,
                      call[0].type.scale() + call[1].type.scale());
}

// Whether dividing by `term` can neither fail nor overflow.
bool IsSafeDivisor(const Term& term) {
  if (!term.literal) return false;
  if (const auto* real = std::get_if<double>(&*term.literal)) return *real > 0;
  const auto* integer = std::get_if<int64_t>(&*term.literal);
  return integer && *integer > 0;
}

Term Divide(Invocation& call) {
  if (IsInterval(call[0].type)) return ScaleInterval(call);
  UnifyNumbers(call);
  const DataType left = call[0].type;
  const DataType right = call[1].type;
  if (left.id() == kDecimal) {
    return call.Kernel(BoundedDecimal(WholeDigits(call[0]) + right.scale(),
                                      std::max(6, left.scale() + right.precision() + 1)));
  }
  call.CastTo(0, kDouble);
  call.CastTo(1, kDouble);
  return IsSafeDivisor(call[1]) ? Infix("/", kDouble, call.arguments) : call.Kernel(kDouble);
}

Term IntegralDivide(Invocation& call) {
  if (IsInterval(call[0].type) && call[0].type.id() == call[1].type.id()) return call.Kernel(kLong);
  if (call[0].type == kVoid) call.CastTo(0, kLong);
  UnifyNumbers(call);
  if (call[0].type.is_floating()) FailOperands(call);
  if (call[0].type.id() == kDecimal) return call.Kernel(kLong);
  call.CastTo(0, kLong);
  call.CastTo(1, kLong);
  return IsSafeDivisor(call[1]) ? Infix("//", kLong, call.arguments) : call.Kernel(kLong);
}

Term Remainder(Invocation& call) {
  UnifyNumbers(call);
  const DataType type = call[0].type;
  if (type.id() == kDecimal) {
    return call.Kernel(BoundedDecimal(std::min(WholeDigits(call[0]), WholeDigits(call[1])),
                                      std::max(type.scale(), call[1].type.scale())));
  }
  const bool native = call.target() == "remainder" && type.is_integral() && IsSafeDivisor(call[1]);
  return native ? Infix("%", type, call.arguments) : call.Kernel(type);
}

Term Abs(Invocation& call) {
  if (IsInterval(call[0].type)) return ByKernelKeepingType(call);
  return Fallible(Pinned(Native("abs({})", call[0].type, call.arguments)));
}

Term Bitwise(Invocation& call) {
  if (call.size() == 2) {
    if (call[0].type == kVoid && call[1].type == kVoid) call.CastTo(0, kInteger);
    UnifyNumbers(call);
  }
  if (!call[0].type.is_integral()) FailOperands(call);
  return Native(call.target(), call[0].type, call.arguments);
}

constexpr Function kFunctions[] = {
    {"+", "any, any?", Add, "add"},
    {"-", "any, any?", Subtract, "subtract"},
    {"*", "any, any", Multiply, "multiply"},
    {"/", "any, any", Divide, "divide"},
    {"%", "any, any", Remainder, "remainder"},
    {"div", "any, any", IntegralDivide},
    {"mod", "any, any", Remainder, "remainder"},
    {"pmod", "any, any", Remainder},
    {"positive", "any", Add},
    {"negative", "any", Negate},
    {"abs", "numeric|interval", Abs},
    {"try_add", "any, any", Add},
    {"try_subtract", "any, any", Subtract},
    {"try_multiply", "any, any", Multiply},
    {"try_divide", "any, any", Divide},
    {"try_mod", "any, any", Remainder, "remainder"},
    {"&", "any, any", Bitwise, "({} & {})"},
    {"|", "any, any", Bitwise, "({} | {})"},
    {"^", "any, any", Bitwise, "xor({})"},
    {"~", "integral", Bitwise, "(~ {})"},
    {"<<", "int|bigint, int", ByKernelKeepingType, "shiftleft"},
    {">>", "int|bigint, int", ByKernelKeepingType, "shiftright"},
    {">>>", "int|bigint, int", ByKernelKeepingType, "shiftrightunsigned"},
    {"shiftleft", "int|bigint, int", ByKernelKeepingType},
    {"shiftright", "int|bigint, int", ByKernelKeepingType},
    {"shiftrightunsigned", "int|bigint, int", ByKernelKeepingType},
    {"bit_count", "integral|boolean", ByKernel<kInteger>},
    {"bit_get", "integral, int", ByKernel<kByte>},
    {"getbit", "integral, int", ByKernel<kByte>, "bit_get"},
};

}  // namespace

Family ArithmeticOperators() { return {"Arithmetic", FunctionKind::kScalar, kFunctions}; }

}  // namespace bayou::sql
