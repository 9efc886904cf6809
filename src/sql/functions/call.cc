#include "sql/functions/call.h"

#include <algorithm>
#include <unordered_map>

#include "base/error.h"
#include "base/suggestion.h"
#include "base/text.h"
#include "base/text_cursor.h"
#include "sql/functions/table.h"

namespace bayou::sql {
namespace {

struct Entry {
  const Function* function;
  FunctionKind kind;
};

const Entry* FindEntry(std::string_view name) {
  static const auto kEntries = [] {
    std::unordered_map<std::string_view, Entry> entries;
    for (const Family& family : AllFamilies()) {
      for (const Function& function : family.functions) {
        entries.emplace(function.name, Entry{&function, family.kind});
      }
    }
    return entries;
  }();
  const auto found = kEntries.find(ToLower(name));
  return found == kEntries.end() ? nullptr : &found->second;
}

void CheckModifiers(const Call& call, FunctionKind kind) {
  if (kind == FunctionKind::kWindow && !call.window) {
    Fail("WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", "`{}` needs an OVER clause.", call.name);
  }
  if (kind == FunctionKind::kAggregate) {
    if (call.window || std::ranges::all_of(call.arguments, &Term::deterministic)) return;
    Fail("AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION",
         "The arguments of `{}` must be deterministic. Compute them in a subquery.", call.name);
  }
  if (call.window && kind != FunctionKind::kWindow) {
    Fail("UNSUPPORTED_EXPR_FOR_WINDOW", "`{}` is not a window function or an aggregate.",
         call.name);
  }
  if (call.distinct || call.filter || !call.within_group.empty() ||
      (call.ignore_nulls && kind != FunctionKind::kWindow)) {
    Fail("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX",
         "`{}` takes no DISTINCT, FILTER, IGNORE NULLS or WITHIN GROUP.", call.name);
  }
}

// The kind of each argument, by the function's list of parameters.
std::vector<std::string_view> MatchParameters(const Invocation& call) {
  std::vector<std::string_view> kinds;
  size_t lambdas = 0;
  bool complete = true;
  for (TextCursor cursor(call.function.parameters); !cursor.AtEnd(); cursor.Take(", ")) {
    const std::string_view kind = cursor.TakeUntil("?.,");
    if (cursor.Take("...")) {
      kinds.resize(call.size(), kind);
      continue;
    }
    const bool optional = cursor.Take('?');
    const bool given =
        kind == "lambda" ? lambdas < call.lambdas.size() : kinds.size() < call.size();
    complete &= given || optional;
    if (given && kind == "lambda") ++lambdas;
    if (given && kind != "lambda") kinds.push_back(kind);
  }
  if (lambdas == 0 && !call.lambdas.empty()) {
    Fail("INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION", "`{}` takes no lambda.",
         call.name);
  }
  if (!complete || kinds.size() != call.size() || lambdas != call.lambdas.size()) {
    call.WrongCount(Format("({})", call.function.parameters));
  }
  return kinds;
}

std::string SuggestFunction(std::string_view wanted) {
  std::vector<std::string> names;
  for (const Family& family : AllFamilies()) {
    for (const Function& function : family.functions) {
      names.emplace_back(function.name);
    }
  }
  return Suggest(wanted, names);
}

}  // namespace

std::optional<FunctionKind> FindFunctionKind(std::string_view name) {
  const Entry* entry = FindEntry(name);
  return entry ? std::optional(entry->kind) : std::nullopt;
}

Term Apply(Call call, Context& context) {
  const Entry* entry = FindEntry(call.name);
  if (!entry) {
    Fail("UNRESOLVED_ROUTINE", "There is no function {}.{} SHOW FUNCTIONS lists them all.",
         SpellName(call.name), SuggestFunction(call.name));
  }
  CheckModifiers(call, entry->kind);

  Invocation invocation(std::move(call), *entry->function, context);
  const std::vector<std::string_view> kinds = MatchParameters(invocation);
  for (size_t i = 0; i < kinds.size(); ++i) {
    invocation.Coerce(i, kinds[i]);
  }

  Term term = entry->function->translate(invocation);
  term.deterministic &= entry->function->deterministic;
  term.foldable &= term.deterministic;
  if (entry->function->name != "[]") term.name.clear();
  term.char_length = 0;
  return term;
}

Term Apply(std::string_view name, std::vector<Term> arguments, Context& context) {
  return Apply({.name = std::string(name), .arguments = std::move(arguments)}, context);
}

}  // namespace bayou::sql
