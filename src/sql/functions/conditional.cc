// CASE and the functions that choose among their arguments.

#include <algorithm>

#include "base/error.h"
#include "sql/functions/cast.h"
#include "sql/functions/compose.h"
#include "sql/functions/literal.h"
#include "sql/functions/table.h"

namespace bayou::sql {
namespace {

using enum TypeId;

Term When(Invocation& call) {
  // With a condition in front of ELSE, all results are at odd positions.
  if (call.size() % 2 == 0) call.arguments.push_back(NullLiteral());
  call.arguments.insert(call.arguments.end() - 1, BooleanLiteral(true));
  const DataType type = call.Unify(1, 2);

  std::string sql = "(CASE";
  bool nullable = false;
  for (size_t i = 0; i < call.size(); i += 2) {
    // Only `if` takes a bare NULL for a condition.
    if (call[i].type != kBoolean && (call[i].type != kVoid || call.function.name != "if")) {
      call.Mismatch("UNEXPECTED_INPUT_TYPE", "needs boolean conditions");
    }
    sql += i + 2 < call.size() ? " WHEN " + Condition(call[i]).sql + " THEN " : " ELSE ";
    sql += call[i + 1].sql;
    nullable |= call[i + 1].nullable;
  }
  Term term = Derive(sql + " END)", type, call.arguments);
  term.nullable = nullable;
  return term;
}

// The target is the operator that compares the value with each candidate.
Term Case(Invocation& call) {
  return Share(call[0], call.context, [&](const Term& value) {
    Terms branches(call.arguments.begin() + 1, call.arguments.end());
    for (size_t i = 0; i + 1 < branches.size(); i += 2) {
      branches[i] = call.Apply(call.target(), {value, branches[i]});
    }
    return call.Apply("when", std::move(branches));
  });
}

Term Decode(Invocation& call) {
  if (call.size() > 2) return Case(call);
  call.Coerce(0, "binary");
  call.Coerce(1, "string");
  return call.Kernel("decode", kString, call.arguments);
}

// DuckDB may compute a later argument of its coalesce on every row, but never a branch of CASE.
Term FirstPresent(std::span<const Term> values, Context& context) {
  if (values.size() == 1) return values[0];
  if (std::ranges::none_of(values.subspan(1), &Term::fallible)) {
    return Native("coalesce({})", values[0].type, {values.begin(), values.end()});
  }
  const size_t half = values.size() / 2;
  const Term later = FirstPresent(values.subspan(half), context);
  return Share(FirstPresent(values.first(half), context), context, [&](const Term& earlier) {
    return Native("(CASE WHEN {} IS NULL THEN {} ELSE {} END)", later.type,
                  {earlier, later, earlier});
  });
}

Term Coalesce(Invocation& call) {
  call.Unify();
  Term term = FirstPresent(call.arguments, call.context);
  term.is_cast = true;
  term.nullable = std::ranges::all_of(call.arguments, &Term::nullable);
  return term;
}

Term NullIf(Invocation& call) {
  call.Default(1, IntegerLiteral(0));
  return Share(call[0], call.context, [&](const Term& value) {
    return call.Apply("if", {call.Apply("=", {value, call[1]}), NullLiteral(value.type), value});
  });
}

Term ZeroIfNull(Invocation& call) { return call.Apply("coalesce", {call[0], IntegerLiteral(0)}); }

Term Nvl2(Invocation& call) {
  return call.Apply("if", {call.Apply("isnotnull", {call[0]}), call[1], call[2]});
}

Term NanVl(Invocation& call) {
  if (call[1].literal && IsNull(*call[1].literal)) call.CastTo(1, call[0].type);
  return call.Kernel(call.Unify());
}

Term Extreme(Invocation& call) {
  const DataType type = call.Unify(0, 1, false);
  call.RequireOrderable(type);
  if (type.is_nested()) return call.Kernel(type);
  return Native(Format("{}({{}})", call.target()), type, call.arguments);
}

Term RaiseError(Invocation& call) { return Raise("USER_RAISED_EXCEPTION", call[0], kVoid); }

Term AssertTrue(Invocation& call) {
  call.Default(1, StringLiteral("The condition of assert_true is not true."));
  return call.Apply("if", {call[0], NullLiteral(), call.Apply("raise_error", {call[1]})});
}

constexpr Function kFunctions[] = {
    {"when", "any, any, any...", When},
    {"case", "any, any, any, any...", Case, "="},
    {"if", "any, any, any", When},
    {"decode", "any, any, any...", Decode, "<=>"},
    {"coalesce", "any, any...", Coalesce},
    {"nvl", "any, any", Coalesce},
    {"ifnull", "any, any", Coalesce},
    {"nvl2", "any, any, any", Nvl2},
    {"nullif", "any, any", NullIf},
    {"nullifzero", "any", NullIf},
    {"zeroifnull", "any", ZeroIfNull},
    {"nanvl", "double|float, double|float", NanVl},
    {"greatest", "any, any, any...", Extreme},
    {"least", "any, any, any...", Extreme},
    {"raise_error", "string", RaiseError},
    {"assert_true", "boolean, string?", AssertTrue},
};

}  // namespace

Family ConditionalFunctions() { return {"Conditions", FunctionKind::kScalar, kFunctions}; }

}  // namespace bayou::sql
