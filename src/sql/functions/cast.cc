#include "sql/functions/cast.h"

#include <utility>

#include "base/datetime_text.h"
#include "base/error.h"
#include "base/number_text.h"
#include "base/text.h"
#include "sql/functions/coercion.h"
#include "sql/functions/emit.h"
#include "sql/functions/literal.h"

namespace bayou::sql {
namespace {

// Whether every value of one exact numeric type is also a value of the other.
bool Widens(const DataType& from, const DataType& to) {
  if (from.is_integral() && to.is_integral()) return from.id() <= to.id();
  if (!from.is_numeric() || from.is_floating() || to.id() != TypeId::kDecimal) return false;
  const DataType decimal = DecimalFor(from);
  return to.scale() >= decimal.scale() &&
         to.precision() - to.scale() >= decimal.precision() - decimal.scale();
}

// Whether DuckDB's cast never fails, and gives Spark's value.
bool DuckDbAgrees(const DataType& from, const DataType& to, const Context& context) {
  // Up to here, a double holds both the unscaled value and its power of ten exactly.
  constexpr int kExactDigits = 15;
  if (Widens(from, to)) return true;
  if (from.is_integral()) return to.is_floating() || to == TypeId::kString;
  if (from == TypeId::kBoolean) return to.is_integral() || to == TypeId::kString;
  if (from == TypeId::kFloat) return to == TypeId::kDouble;
  if (from.id() == TypeId::kDecimal)
    return to == TypeId::kDouble && from.precision() <= kExactDigits;
  if (!IsDatetime(from) || !IsDatetime(to)) return false;
  return IsUtc(context) || (from != TypeId::kTimestamp && to != TypeId::kTimestamp);
}

std::optional<int64_t> ParseMoment(std::string_view text, const DataType& type,
                                   const Context& context) {
  if (type == TypeId::kDate) return ParseDate(text);
  const std::optional<TimestampText> parts = ParseTimestamp(text);
  if (!parts || !parts->zone_id.empty() || (type == TypeId::kTimestamp && !IsUtc(context)))
    return std::nullopt;
  return parts->Local();
}

// Converts the literals that are common in filters and in VALUES, so that they stay literals.
std::optional<Term> ConvertLiteral(const Term& term, const DataType& type, const Context& context) {
  if (!term.literal) return std::nullopt;
  const Value& value = *term.literal;
  if (IsNull(value)) return NullLiteral(type);
  if (term.type.is_integral()) {
    const int64_t number = std::get<int64_t>(value);
    if (type.is_integral() && Holds(type, number)) return Literal(number, type);
    if (type == TypeId::kDouble) return Literal(static_cast<double>(number), type);
    if (Widens(DecimalFor(term), type)) return Literal(number * PowerOfTen(type.scale()), type);
  } else if (Widens(term.type, type)) {
    return Literal(std::get<Int128>(value) * PowerOfTen(type.scale() - term.type.scale()), type);
  } else if (term.type.id() == TypeId::kDecimal && type == TypeId::kDouble) {
    return Literal(BigDecimal::FromUnscaled(std::get<Int128>(value), term.type.scale()).ToDouble(),
                   type);
  } else if (term.type == TypeId::kString && IsDatetime(type)) {
    const std::optional<int64_t> moment = ParseMoment(std::get<std::string>(value), type, context);
    if (moment) return Literal(*moment, type);
  }
  return std::nullopt;
}

// The cast, unless it needs the general kernel.
std::optional<Term> CastDirectly(const Term& term, const DataType& type, const Context& context) {
  if (term.type == type) return Retype(term, type);  // They may differ in nullability.
  if (term.type == CalendarIntervalType()) return Kernel({"spell_calendar_interval", type}, {term});
  if (std::optional<Term> literal = ConvertLiteral(term, type, context)) return literal;
  if (DuckDbAgrees(term.type, type, context)) return NativeCast(term, type);
  if (term.type == TypeId::kString && type == TypeId::kBinary) {
    return Native("encode({})", type, {term});
  }
  return std::nullopt;
}

Term KeepNullability(Term converted, const Term& term) {
  const bool may_vanish = term.type == TypeId::kVariant || term.type.is_floating();
  converted.nullable = term.nullable || may_vanish;
  return converted;
}

}  // namespace

Term Cast(const Term& term, const DataType& type, Context& context, CastMode mode) {
  if (!CanCast(term.type, type)) {
    Fail("DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION", "Cannot cast {} to {}.", Describe(term.type),
         Describe(type));
  }
  if (std::optional<Term> native = CastDirectly(term, type, context)) {
    native->is_cast = true;
    return *native;
  }
  if (mode == CastMode::kTry) return Kernel({"cast", type, {}, context.zone_id, true}, {term});
  return KeepNullability(Kernel({"cast", type, {}, context.zone_id}, {term}), term);
}

Term StoreAssign(const Term& term, const DataType& type, std::string_view column, Context& context,
                 std::string_view overflow_class) {
  if (!CanCast(term.type, type)) {
    Fail("DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION",
         "Cannot store a value of type {} in the column {} of type {}.", Describe(term.type),
         SpellName(column), Describe(type));
  }
  if (std::optional<Term> native = CastDirectly(term, type, context)) return *native;
  return KeepNullability(Kernel({"store", type, {}, context.zone_id},
                                {term, StringLiteral(column), StringLiteral(overflow_class)}),
                         term);
}

Term FitLength(const Term& text, int length, bool pad, std::string_view column) {
  return KeepNullability(
      Kernel({"fit_length", TypeId::kString},
             {text, IntegerLiteral(length), BooleanLiteral(pad), StringLiteral(column)}),
      text);
}

Term Condition(const Term& term) {
  if (term.type != TypeId::kBoolean && term.type != TypeId::kVoid) {
    Fail("DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN", "A condition must be a boolean, not {}.",
         Describe(term.type));
  }
  Term condition = Retype(term, TypeId::kBoolean);
  if (!term.condition_sql.empty()) condition.sql = std::exchange(condition.condition_sql, "");
  return condition;
}

}  // namespace bayou::sql
