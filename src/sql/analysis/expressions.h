// From expressions to terms.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/analysis/scope.h"
#include "sql/functions/call.h"
#include "sql/syntax/tree.h"

namespace bayou::sql::analysis {

// How the truth of an expression is used. This matters to `x IN (query)`, which Spark runs as a
// join: where the standard has NULL, the test is false after any NOTs around it are applied.
struct Truth {
  bool filters = false;  // So NULL and false have one effect.
  bool negated = false;
};

Term Translate(const ast::Expression& expression, const Scope& scope, Truth truth = {});

// The condition of a WHERE, ON, HAVING or QUALIFY.
Term TranslateCondition(const ast::Expression& expression, const Scope& scope);

// Absent unless `expression` is a literal.
std::optional<Term> TranslateLiteral(const ast::Expression& expression, Context& context);

// A term that reads no row. Otherwise throws `error_class`, and says that `what` must be constant.
Term TranslateConstant(const ast::Expression& expression, const Environment& environment,
                       std::string_view error_class, std::string_view what);

// `expression` without its alias.
const ast::Expression& Unaliased(const ast::Expression& expression);

// calls.cc

Term TranslateCall(const ast::Call& call, const Scope& scope, Truth truth);
// Stars are expanded.
std::vector<Term> TranslateArguments(const ast::Expressions& arguments, const Scope& scope);

// subqueries.cc

Term TranslateSubquery(const ast::Subquery& subquery, const Scope& scope, Truth truth);

// ordering.cc

// Follows the names of the WINDOW clause to a definition.
const ast::Window& WindowDefinition(const ast::Window& window, const Scope& scope);
Window TranslateWindow(const ast::Window& window, const Scope& scope);
std::vector<SortKey> TranslateSortKeys(const std::vector<ast::SortKey>& keys, const Scope& scope);

// stars.cc

// One of the columns that a star stands for.
struct StarColumn {
  Binding binding;
  std::vector<ast::Name> dropped_fields;  // By EXCEPT.
};

std::vector<StarColumn> ExpandStar(const ast::Star& star, const Scope& scope);
Term Read(const StarColumn& column);

// column_names.cc

// The name that Spark gives to the column for `expression`, such as "(a + 1)" or "count(1)".
std::string GeneratedName(const ast::Expression& expression, const Scope& scope);

}  // namespace bayou::sql::analysis
