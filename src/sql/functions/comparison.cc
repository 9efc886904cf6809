// Comparisons and logic.

#include <algorithm>

#include "base/error.h"
#include "base/unicode.h"
#include "sql/functions/cast.h"
#include "sql/functions/coercion.h"
#include "sql/functions/literal.h"
#include "sql/functions/order.h"
#include "sql/functions/table.h"

namespace bayou::sql {
namespace {

using enum TypeId;

bool IsLiteralOf(const Term& term, const DataType& integral) {
  return integral.is_integral() && term.type.is_integral() && term.literal &&
         (IsNull(*term.literal) || Holds(integral, std::get<int64_t>(*term.literal)));
}

// The type that `term` brings to a comparison with a value of type `other`. An integer literal
// yields to a column, which leaves the column without a cast.
DataType ComparedAs(const Term& term, const DataType& other) {
  if (IsLiteralOf(term, other)) return other;
  return term.type.is_integral() && other.id() == kDecimal ? DecimalFor(term) : term.type;
}

DataType ComparisonType(const DataType& left, const DataType& right, bool in_list) {
  const std::optional<DataType> type = WiderType(
      left, right, {.promote_strings = !left.is_nested() || in_list, .ignore_field_names = true});
  if (!type) {
    Fail("DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES", "Cannot compare {} with {}. Cast one of them.",
         Describe(left), Describe(right));
  }
  RequireOrderable(*type);
  return *type;
}

// Pads CHAR columns, and the literals that they are compared with, to one length.
void PadChars(Terms& terms, Context& context) {
  const auto text_of = [](const Term& term) {
    return term.literal ? std::get_if<std::string>(&*term.literal) : nullptr;
  };
  size_t length = std::ranges::max(terms, {}, &Term::char_length).char_length;
  for (const Term& term : terms) {
    if (term.char_length == 0 && !term.literal) return;
    if (text_of(term)) length = std::max(length, CountCharacters(*text_of(term)));
  }
  for (Term& term : terms) {
    if (const std::string* text = text_of(term)) {
      term = StringLiteral(*text + std::string(length - CountCharacters(*text), ' '));
    } else if (!term.literal && term.char_length < length) {
      term = Apply("rpad", {term, IntegerLiteral(static_cast<int32_t>(length))}, context);
    }
  }
}

// Converts a value and all that it is compared with. Only IN converts strings inside nested values.
void ConvertForComparison(Terms& terms, Context& context, bool in_list = false) {
  DataType type = ComparedAs(terms[0], terms[1].type);
  for (size_t i = 1; i < terms.size(); ++i) {
    type = ComparisonType(type, ComparedAs(terms[i], type), in_list);
  }
  if (type == kString && std::ranges::any_of(terms, &Term::char_length)) PadChars(terms, context);
  for (Term& term : terms) {
    if (term.type != type) term = Cast(term, type, context);
  }
}

Term Equality(Invocation& call) {
  ConvertForComparison(call.arguments, call.context);
  return Infix(call.target(), kBoolean, call.arguments);
}

Term NullSafeEquality(Invocation& call) {
  Term term = Equality(call);
  term.nullable = false;
  return term;
}

Term Inequality(Invocation& call) {
  ConvertForComparison(call.arguments, call.context);
  if (!call[0].type.is_nested()) return Infix(call.target(), kBoolean, call.arguments);
  // Inside a nested value, Spark puts NULL first and DuckDB puts it last.
  const Term order = call.Kernel("compare", kInteger, call.arguments);
  return Infix(call.target(), kBoolean, {order, IntegerLiteral(0)});
}

Term In(Invocation& call) {
  ConvertForComparison(call.arguments, call.context, true);
  if (call[0].type.is_nested()) return call.Kernel(kBoolean);
  return Native("({} IN ({}))", kBoolean, call.arguments);
}

Term Between(Invocation& call) {
  return Share(call[0], call.context, [&](const Term& value) {
    return call.Apply("and",
                      {call.Apply(">=", {value, call[1]}), call.Apply("<=", {value, call[2]})});
  });
}

// Outside a condition, DuckDB computes all operands of AND and OR on all rows. So one that may
// fail goes in a branch that only the undecided rows take.
Term ShortCircuit(const Invocation& call, std::span<const Term> operands) {
  if (operands.size() == 1) return operands[0];
  if (std::ranges::none_of(operands.subspan(1), &Term::fallible)) {
    return Infix(call.target(), kBoolean, {operands.begin(), operands.end()});
  }
  const size_t half = operands.size() / 2;
  const Term later = ShortCircuit(call, operands.subspan(half));
  const Term decisive = BooleanLiteral(call.target() == "or");
  return Share(ShortCircuit(call, operands.first(half)), call.context, [&](const Term& earlier) {
    return Native("(CASE WHEN {} = {} THEN {} ELSE {} END)", kBoolean,
                  {earlier, decisive, decisive, Infix(call.target(), kBoolean, {earlier, later})});
  });
}

Term Connective(Invocation& call) {
  Term term = ShortCircuit(call, call.arguments);
  if (term.fallible) {
    std::ranges::transform(call.arguments, call.arguments.begin(), Condition);
    term.condition_sql = Infix(call.target(), kBoolean, call.arguments).sql;
  }
  return term;
}

Term NullTest(Invocation& call) {
  Term term = ByDuckDb<kBoolean>(call);
  term.nullable = false;
  return term;
}

constexpr Function kFunctions[] = {
    {"=", "any, any", Equality},
    {"==", "any, any", Equality, "="},
    {"<>", "any, any", Equality},
    {"!=", "any, any", Equality, "<>"},
    {"<=>", "any, any", NullSafeEquality, "IS NOT DISTINCT FROM"},
    {"equal_null", "any, any", NullSafeEquality, "IS NOT DISTINCT FROM"},
    {"<", "any, any", Inequality},
    {"<=", "any, any", Inequality},
    {">", "any, any", Inequality},
    {">=", "any, any", Inequality},
    {"in", "any, any, any...", In},
    {"between", "any, any, any", Between},
    {"and", "boolean, boolean, boolean...", Connective},
    {"or", "boolean, boolean, boolean...", Connective},
    {"not", "boolean", ByDuckDb<kBoolean>, "(NOT {})"},
    {"!", "boolean", ByDuckDb<kBoolean>, "(NOT {})"},
    {"isnull", "any", NullTest, "({} IS NULL)"},
    {"isnotnull", "any", NullTest, "({} IS NOT NULL)"},
    {"isnan", "double|float", NullTest, "coalesce(isnan({}), FALSE)"},
};

}  // namespace

Family ComparisonOperators() {
  return {"Comparisons and logic", FunctionKind::kScalar, kFunctions};
}

std::pair<Term, Term> MakeComparable(const Term& left, const Term& right, Context& context) {
  Terms terms = {left, right};
  ConvertForComparison(terms, context);
  return {terms[0], terms[1]};
}

}  // namespace bayou::sql
