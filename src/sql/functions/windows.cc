// Functions that exist only over a window.

#include "base/error.h"
#include "sql/functions/coercion.h"
#include "sql/functions/table.h"

namespace bayou::sql {
namespace {

using enum TypeId;

Term OverWindow(const Invocation& call, const DataType& type) {
  if (!call.window->ordered) {
    Fail("WINDOW_FUNCTION_FRAME_NOT_ORDERED", "`{}` needs a window with ORDER BY.", call.name);
  }
  Term term =
      Derive(Format("({}({}{}) OVER {})", call.target(), Native("{}", type, call.arguments).sql,
                    call.ignore_nulls.value_or(false) ? " IGNORE NULLS" : "", call.window->sql),
             type, call.arguments);
  term.foldable = false;
  return term;
}

void RequirePositive(Invocation& call, size_t position) {
  const Value number = call.Constant(position);
  if (number <= Value(int64_t{0})) call.Mismatch("VALUE_OUT_OF_RANGE", "needs a positive number");
}

template <TypeId kResult>
Term Rank(Invocation& call) {
  if (call.size() == 1) RequirePositive(call, 0);
  return NativeCast(OverWindow(call, kResult), kResult);
}

Term ValueOfRow(const Invocation& call) {
  Term term = OverWindow(call, call.arguments[0].type);
  term.nullable = true;
  return term;
}

Term Neighbour(Invocation& call) {
  if (call.size() > 1) call.Constant(1);
  if (call.size() > 2) {
    call.CastTo(0, AsNullable(call[0].type));
    call.CastTo(2, call[0].type);
  }
  return ValueOfRow(call);
}

Term NthValue(Invocation& call) {
  RequirePositive(call, 1);
  return ValueOfRow(call);
}

constexpr Function kFunctions[] = {
    {"row_number", "", Rank<kInteger>},    {"rank", "", Rank<kInteger>},
    {"dense_rank", "", Rank<kInteger>},    {"ntile", "int", Rank<kInteger>},
    {"percent_rank", "", Rank<kDouble>},   {"cume_dist", "", Rank<kDouble>},
    {"lag", "any, int?, any?", Neighbour}, {"lead", "any, int?, any?", Neighbour},
    {"nth_value", "any, int", NthValue},
};

}  // namespace

Family WindowFunctions() { return {"Window functions", FunctionKind::kWindow, kFunctions}; }

}  // namespace bayou::sql
