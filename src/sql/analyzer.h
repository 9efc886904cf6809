// Resolves the names and types of a syntax tree, and prints it as DuckDB's SQL.

#pragma once

#include <compare>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/type.h"
#include "sql/catalog.h"
#include "sql/functions/term.h"
#include "sql/syntax/tree.h"

namespace bayou::sql {

// Limits beside those of the parser. Past them is SQL_LIMIT_EXCEEDED.
// How many queries, joins, subqueries and common tables may stand on each other.
inline constexpr int kMaxPlanDepth = 2000;
inline constexpr int kMaxViewUses = 10'000;
inline constexpr int kMaxLambdaNesting = 10;

// All rows of one Source, in their order, with some of its columns as they are.
struct PickedColumns {
  std::string from;  // The Source's.
  std::vector<size_t> columns;
};

struct AnalyzedQuery {
  // A DuckDB SELECT with the columns c0, c1, ... It can stand in parentheses in a FROM.
  std::string sql;
  // With Spark's column names, which need not be distinct.
  Schema schema;
  bool deterministic = true;
  // What the columns answer to, after AnalyzeSource. May be empty.
  ast::Name qualifier;
  // Set if the query is no more than that, however many views and subqueries lie between.
  std::optional<PickedColumns> picked;
};

// A relation that an expression may mention. Its columns are `alias`.c0, `alias`.c1, ...
struct ScopeRelation {
  ast::Name qualifier;
  Schema schema;
  // A plain DuckDB name. The analyzer's own are a letter and digits, such as r12: avoid those.
  std::string alias;
  size_t hidden_columns = 0;  // As in Source.
  size_t first_column = 0;  // The number of its first column, so that relations can share an alias.
};

// A column of a ScopeRelation, or a field inside one.
struct Mention {
  size_t relation = 0;
  // The column's position, then those of the struct fields that its dotted name goes on to.
  std::vector<size_t> path;

  auto operator<=>(const Mention&) const = default;
};

struct AnalyzedExpression {
  Term term;
  std::vector<Mention> mentions;  // Sorted and distinct. Those inside subqueries count too.
  bool has_subquery = false;
};

enum class Subqueries { kAllowed, kForbidden };

// The cells of a VALUES. DEFAULT is an absent term.
using ValueRows = std::vector<std::vector<std::optional<Term>>>;

// Serves one statement, on one thread. Its mistakes are Errors with Spark's classes.
class Analyzer {
 public:
  // Both must outlive the analyzer. Sets `context.parse_type`.
  Analyzer(Catalog& catalog, Context& context);
  ~Analyzer();

  AnalyzedQuery AnalyzeQuery(const ast::Query& query);

  // All rows and columns of a relation, such as a MERGE's source.
  AnalyzedQuery AnalyzeSource(const ast::Relation& relation);

  // If `query` is nothing but a VALUES, its cells, each with its own type. Rows have one length.
  std::optional<ValueRows> AnalyzeValues(const ast::Query& query);

  // An expression over one row of each relation. Aggregates, windows and generators are errors.
  // With kForbidden a subquery is UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY and the catalog is never
  // asked, so the expression may come from an untrusted table.
  AnalyzedExpression AnalyzeExpression(const ast::Expression& expression,
                                       std::span<const ScopeRelation> scope, Subqueries subqueries);

  // Computes a constant expression of a primitive type.
  Constant Evaluate(const ast::Expression& expression);
  AsOf Evaluate(const ast::TimeTravel& travel);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// The column or struct field of `relation` that an assignment to `name` means, as positions:
// `t.a.b` may give {3, 0}. Absent if there is none, which schema evolution may mend.
std::optional<std::vector<size_t>> FindAssignmentTarget(const ast::Name& name,
                                                        const ScopeRelation& relation);

// The same, but throws UNRESOLVED_COLUMN or FIELD_NOT_FOUND.
std::vector<size_t> ResolveAssignmentTarget(const ast::Name& name, const ScopeRelation& relation);

}  // namespace bayou::sql
