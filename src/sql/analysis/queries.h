// From queries and relations to DuckDB's SQL.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/analysis/rows.h"
#include "sql/analysis/scope.h"
#include "sql/analysis/statement.h"
#include "sql/syntax/tree.h"

namespace bayou::sql::analysis {

// queries.cc

Block AnalyzeQuery(const ast::Query& query, const Environment& environment);
// `block` with each column converted to its type in `types`.
Block Convert(Block block, std::span<const DataType> types, Statement& statement);
// Throws unless DISTINCT and the set operations can compare values of `type`.
void RequireEquality(const DataType& type);

// common_tables.cc

// Analyses the tables of `with`, and adds them to `environment.common_tables`.
void DefineCommonTables(const ast::With& with, const Environment& environment);
// Puts the tables that were used before `block`.
void PrependCommonTables(const ast::With& with, const CommonTables& tables, Block& block);
std::optional<Rows> ReadCommonTable(const ast::Table& table, const Environment& environment);

// select.cc

// `rows` are those of the FROM clause.
Block AnalyzeSelect(Rows rows, const ast::Select& select, const std::vector<ast::SortKey>& order_by,
                    const Environment& environment);
// The rows of `block` in this order.
Block Sort(const Block& block, const std::vector<ast::SortKey>& order_by,
           const Environment& environment);

// relations.cc

Rows AnalyzeRelation(const ast::Relation& relation, const Environment& environment);
AsOf EvaluateTimeTravel(const ast::TimeTravel& travel, const Environment& environment);
// A value of a primitive type. `what` names the expression in an error.
Constant EvaluateConstant(const ast::Expression& expression, const Environment& environment,
                          std::string_view error_class, std::string_view what);

// values.cc

Rows ReadValues(const ast::Values& values, const Environment& environment);
// Throws unless all rows have one length.
void CheckRowLengths(const ast::Values& values);

// joins.cc

void AddJoin(Rows& left, const ast::Join& join, const Environment& environment);

// generators.cc

// Null unless `expression` calls a generator.
const ast::Call* AsGenerator(const ast::Expression& expression);
// Repeats each row for each that the generator gives, and returns the generator's columns.
Attributes Generate(const ast::Call& call, NameView names, const Scope& scope, Layers& layers);
// The same, for rows that are no query's yet. The new columns answer to `alias`.
void AddGenerated(Rows& rows, const ast::Call& call, const std::string& alias, NameView names,
                  const Environment& environment);
void AddLateralView(Rows& rows, const ast::LateralView& view, const Environment& environment);
// Repeats each row for each time window that holds it, and adds the hidden column `window`.
void AddTimeWindows(Rows& rows, const ast::Call& call, const Environment& environment);

// pivots.cc

void AddPivot(Rows& rows, const ast::Pivot& pivot, const Environment& environment);
void AddUnpivot(Rows& rows, const ast::Unpivot& unpivot, const Environment& environment);

}  // namespace bayou::sql::analysis
