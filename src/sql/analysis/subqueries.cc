// Scalar subqueries, EXISTS and IN.

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/analysis/expressions.h"
#include "sql/analysis/queries.h"
#include "sql/functions/cast.h"

namespace bayou::sql::analysis {
namespace {

Term Scalar(const Block& block) {
  if (block.attributes.size() != 1) {
    Fail("INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN",
         "A subquery that stands for a value must have one column, not {}.",
         block.attributes.size());
  }
  return {.sql = "(" + block.sql + ")", .type = block.attributes[0].term.type};
}

// The left side of IN, as one term for each column of the query.
std::vector<Term> MatchColumns(std::vector<Term> operands, const Block& block, Context& context) {
  const Attributes& columns = block.attributes;
  if (columns.size() == 1 && columns[0].term.type.id() == TypeId::kStruct && operands.size() > 1) {
    return {Apply("struct", std::move(operands), context)};
  }
  if (operands.size() != columns.size()) {
    Fail("DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH",
         "IN has {} values on its left, and a query with {} columns on its right.", operands.size(),
         columns.size());
  }
  return operands;
}

// DuckDB has no correlated IN over several columns. A row matches if each column is equal. Under
// NOT it counts already if it could match: if no column is unequal.
std::string RowIn(const std::vector<Term>& left, const Attributes& right, Rows rows, bool negated) {
  for (size_t i = 0; i < left.size(); ++i) {
    rows.Filter({.sql = Format("({} = {}){}", left[i].sql, right[i].term.sql,
                               negated ? " IS NOT FALSE" : "")});
  }
  return Format("(EXISTS ({}))", rows.Select("1"));
}

Term In(const ast::Subquery& subquery, const Block& block, bool correlated, const Scope& scope,
        Truth truth) {
  std::vector<Term> left =
      MatchColumns(TranslateArguments(subquery.operands, scope), block, scope.context());
  const Rows rows = Expose(block, scope.statement());
  Attributes right = rows.attributes;
  std::vector<std::string> values;
  bool converted = false;
  for (size_t i = 0; i < left.size(); ++i) {
    std::tie(left[i], right[i].term) = MakeComparable(left[i], right[i].term, scope.context());
    converted |= right[i].term.sql != rows.attributes[i].term.sql;
    values.push_back(left[i].sql);
  }

  Term term{.type = TypeId::kBoolean};
  if (left.size() > 1 && correlated) {
    term.sql = RowIn(left, right, rows, truth.negated);
    return term;
  }
  term.sql = Format("(({}) IN ({}))", Join(values, ", "),
                    converted ? Project(rows, std::move(right)).sql : block.sql);
  if (!truth.filters) term.sql = Format("coalesce({}, {})", term.sql, truth.negated);
  return term;
}

}  // namespace

Term TranslateSubquery(const ast::Subquery& subquery, const Scope& scope, Truth truth) {
  if (scope.environment.catalog == nullptr) {
    Fail("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY", "A subquery is not allowed in {}.",
         scope.clause.name);
  }
  if (scope.lambda_depth > 0) {
    Fail("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.HIGHER_ORDER_FUNCTION",
         "A subquery is not allowed in a lambda.");
  }
  Statement& statement = scope.statement();
  const size_t nondeterministic_before = statement.nondeterministic;
  Usage usage;
  Scope outer = scope;
  outer.usage = &usage;
  Environment environment = scope.environment;
  environment.outer = &outer;

  const Block block = AnalyzeQuery(*subquery.query, environment);
  ++statement.subqueries;
  statement.subquery_depth = std::max(statement.subquery_depth, block.depth) + 1;
  CheckPlanDepth(statement.subquery_depth);
  if (scope.usage != nullptr) {
    scope.usage->local += usage.local;
    scope.usage->outer += usage.outer;
  }

  Term term{.type = TypeId::kBoolean, .nullable = false};
  if (subquery.kind == ast::Subquery::Kind::kExists) {
    term.sql = "(EXISTS (" + block.sql + "))";
  } else if (subquery.kind == ast::Subquery::Kind::kScalar) {
    term = Scalar(block);
  } else {
    term = In(subquery, block, usage.local + usage.outer > 0, scope, truth);
  }
  term.deterministic = statement.nondeterministic == nondeterministic_before;
  return term;
}

}  // namespace bayou::sql::analysis
