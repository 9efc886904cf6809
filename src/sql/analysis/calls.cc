// Calls: scalar functions, lambdas, aggregates and window functions.

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/analysis/expressions.h"
#include "sql/analysis/grouping.h"
#include "sql/functions/cast.h"

namespace bayou::sql::analysis {
namespace {

Term TranslateBody(const ast::Lambda& lambda, std::span<const Term> parameters,
                   const Scope& scope) {
  Attributes variables(scope.variables.begin(), scope.variables.end());
  for (size_t i = 0; i < std::min(parameters.size(), lambda.variables.size()); ++i) {
    variables.push_back({parameters[i]});
    variables.back().term.name = lambda.variables[i];
  }
  Scope body = scope;
  body.variables = variables;
  if (++body.lambda_depth > kMaxLambdaNesting) {
    Fail("SQL_LIMIT_EXCEEDED", "Lambdas nest more than {} deep.", kMaxLambdaNesting);
  }
  return Translate(*lambda.body, body);
}

// The result refers to `lambda` and `scope`.
Lambda TranslateLambda(const ast::Lambda& lambda, const Scope& scope) {
  const std::vector<std::string>& names = lambda.variables;
  if (names.size() > 3) {
    Fail("INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH", "No lambda takes {} variables.",
         names.size());
  }
  for (const std::string& name : names) {
    if (std::ranges::count_if(names, [&](const auto& other) { return SameName(name, other); }) >
        1) {
      Fail("INVALID_LAMBDA_FUNCTION_CALL.DUPLICATE_ARG_NAMES", "A lambda has two variables {}.",
           Quoted(name));
    }
  }
  return {.parameter_count = names.size(),
          .body = [&lambda, &scope](std::span<const Term> parameters) {
            return TranslateBody(lambda, parameters, scope);
          }};
}

void AddArgument(const ast::Expression& argument, const Scope& scope, std::vector<Term>& terms) {
  const auto* star = std::get_if<ast::Star>(&argument.node);
  if (star == nullptr) {
    terms.push_back(Translate(argument, scope));
    return;
  }
  for (const StarColumn& column : ExpandStar(*star, scope)) {
    terms.push_back(Read(column));
  }
}

bool CountsRows(const ast::Call& call) {
  if (call.function != "count" || call.arguments.size() != 1) return false;
  const auto* star = std::get_if<ast::Star>(&call.arguments[0]->node);
  if (star == nullptr || !star->except.empty() || (call.clauses && call.clauses->distinct)) {
    return false;
  }
  if (!star->qualifier.empty()) {
    Fail("INVALID_USAGE_OF_STAR_WITH_TABLE_IDENTIFIER_IN_COUNT",
         "count({}.*) is not allowed. Use count(*), or name the columns.", Quoted(star->qualifier));
  }
  return true;
}

// All of the call but its window. The result refers to `call` and `scope`.
Call Prepare(const ast::Call& call, const Scope& scope) {
  Call prepared{.name = call.function};
  if (call.function == "count" && call.arguments.empty()) {
    Fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "count() needs an argument, as in count(*).");
  }
  if (!CountsRows(call)) {
    for (const ast::ExpressionPtr& argument : call.arguments) {
      if (const auto* lambda = std::get_if<ast::Lambda>(&argument->node)) {
        prepared.lambdas.push_back(TranslateLambda(*lambda, scope));
      } else if (!prepared.lambdas.empty()) {
        Fail("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "In {}(), the lambdas must come last.",
             call.function);
      } else if (call.notation == ast::Call::Notation::kOperator && call.function != "struct") {
        prepared.arguments.push_back(Translate(*argument, scope));
      } else {
        AddArgument(*argument, scope, prepared.arguments);
      }
    }
  }
  if (call.clauses) {
    prepared.distinct = call.clauses->distinct;
    prepared.ignore_nulls = call.clauses->ignore_nulls;
    prepared.within_group = TranslateSortKeys(call.clauses->within_group, scope);
    if (call.clauses->filter) prepared.filter = TranslateCondition(*call.clauses->filter, scope);
  }
  return prepared;
}

// The scope of an aggregate's arguments: the rows before they are grouped.
Scope BeforeGrouping(const Scope& scope) {
  return {.environment = scope.environment,
          .columns = scope.columns,
          .clause = {"an aggregate", "NESTED_AGGREGATE_FUNCTION"}};
}

Term TranslateAggregate(const ast::Call& call, const Scope& scope) {
  if (scope.grouping == nullptr) {
    Fail(scope.clause.aggregate_error, "The aggregate {}() is not allowed in {}.", call.function,
         scope.clause.name);
  }
  Usage usage;
  Scope input = BeforeGrouping(scope);
  input.usage = &usage;
  Call prepared = Prepare(call, input);
  if (const std::optional<Term>& filter = scope.grouping->filter) {
    prepared.filter =
        prepared.filter ? Apply("and", {*filter, *prepared.filter}, scope.context()) : *filter;
  }
  const Term aggregate = Apply(std::move(prepared), scope.context());
  if (usage.outer > 0 && usage.local == 0) {
    Fail("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.CORRELATED_REFERENCE",
         "In a subquery, {}() cannot aggregate the columns of the query around it.", call.function);
  }
  return scope.grouping->AddAggregate(aggregate);
}

Term TranslateWindowCall(const ast::Call& call, const Scope& scope) {
  if (scope.windows == nullptr) {
    Fail("WINDOW_FUNCTION_NOT_ALLOWED_IN_CLAUSE", "A window function is not allowed in {}.",
         scope.clause.name);
  }
  // It is computed in a layer, outside any lambda.
  Scope outside = scope;
  outside.variables = {};
  Call prepared = Prepare(call, outside);
  for (Term& argument : prepared.arguments) {
    argument = scope.windows->Settle(argument);
  }
  prepared.window = TranslateWindow(*call.clauses->over, outside);
  return scope.windows->Add(Apply(std::move(prepared), scope.context()));
}

Term TranslateLogic(const ast::Call& call, const Scope& scope, Truth truth) {
  if (call.function == "not") truth.negated = !truth.negated;
  std::vector<Term> operands;
  for (const ast::ExpressionPtr& operand : call.arguments) {
    operands.push_back(Translate(*operand, scope, truth));
  }
  return Apply(call.function, std::move(operands), scope.context());
}

Term TranslateGroupingBits(const ast::Call& call, const Scope& scope) {
  if (scope.grouping == nullptr) {
    Fail("UNSUPPORTED_GROUPING_EXPRESSION", "{}() is not allowed in {}.", call.function,
         scope.clause.name);
  }
  return scope.grouping->GroupingBits(call, BeforeGrouping(scope));
}

Term ReadTimeWindow(const Scope& scope) {
  const std::optional<Binding> binding = Lookup(ast::Name{"window"}, scope);
  if (!binding) {
    Fail("UNSUPPORTED_FEATURE",
         "window() must be a whole key of GROUP BY, or a whole select item.");
  }
  return Read(*binding);
}

}  // namespace

Term TranslateCall(const ast::Call& call, const Scope& scope, Truth truth) {
  const std::string& name = call.function;
  if (!call.clauses) {
    if (name == "and" || name == "or" || name == "not") return TranslateLogic(call, scope, truth);
    if (name == "grouping" || name == "grouping_id") return TranslateGroupingBits(call, scope);
    if (name == "window") return ReadTimeWindow(scope);
  }
  const std::optional<FunctionKind> kind = FindFunctionKind(name);
  if (kind == FunctionKind::kGenerator) {
    Fail(scope.clause.name == "SELECT" ? "UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS"
                                       : "UNSUPPORTED_GENERATOR.OUTSIDE_SELECT",
         "{}() must be a whole select item, or stand in FROM or LATERAL VIEW.", name);
  }
  if (call.clauses && call.clauses->over) return TranslateWindowCall(call, scope);
  if (kind == FunctionKind::kAggregate) return TranslateAggregate(call, scope);
  Term term = Apply(Prepare(call, scope), scope.context());
  if (name == "monotonically_increasing_id" && scope.windows != nullptr &&
      scope.lambda_depth == 0) {
    // A window counts in the order of the rows, and the kernel as threads reach them.
    term.sql = scope.windows->Add({.sql = "(row_number() OVER () - 1)"}).sql;
  }
  return term;
}

std::vector<Term> TranslateArguments(const ast::Expressions& arguments, const Scope& scope) {
  std::vector<Term> terms;
  for (const ast::ExpressionPtr& argument : arguments) {
    AddArgument(*argument, scope, terms);
  }
  return terms;
}

}  // namespace bayou::sql::analysis
