// The rows of INSERT and of CREATE TABLE AS SELECT, and how they find their columns.

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "commands/write/row_query.h"
#include "commands/write/schema_evolution.h"
#include "commands/write/table_write.h"

namespace bayou::commands {

class InsertedRows {
 public:
  enum class Matching { kByPosition, kByName };

  // `columns` is the statement's column list, or empty. `constants` are the values that a static
  // PARTITION clause gives to columns of `table`.
  InsertedRows(const ast::Query& query, Matching matching, const std::vector<std::string>& columns,
               std::map<size_t, sql::Term> constants, const Schema& table, Context& context);

  // The rows' own columns, under the names of those that they go to.
  const Schema& schema() const { return schema_; }

  // `allow_missing` lets a statement that matches by position end before the last column.
  RowPlan Plan(const Schema& table, bool allow_missing);
  // After Plan: the rows that it selects, if they are just those of a source; or null.
  const std::shared_ptr<const engine::Source>& source() const { return source_; }
  // Runs that plan on a write that has started, and returns how many rows went in.
  int64_t Write(const RowPlan& plan, TableWrite& write) const;

 private:
  void NameColumns(const std::vector<std::string>& columns, const Schema& table);
  // The position in `table` of each of our columns.
  std::vector<size_t> Destinations(const Schema& table) const;
  sql::Term Store(const sql::Term& value, const Field& column) const;
  // Converts each cell by itself, as cells of one column need not have a common type.
  std::string ListValues(const Schema& table, std::span<const size_t> destinations);
  // The column of `source_` for each of the table's, if there is nothing to compute or to check.
  std::optional<std::vector<size_t>> FindUnchangedColumns(const RowPlan& plan,
                                                          const delta::Definition& table) const;

  Matching matching_;
  bool has_column_list_;
  bool allows_missing_ = false;
  std::map<size_t, sql::Term> constants_;
  Context& context_;
  std::optional<sql::ValueRows> cells_;
  sql::AnalyzedQuery query_;  // Unless there are `cells_`.
  Schema schema_;
  // Set if the rows are just those of a source.
  std::shared_ptr<const engine::Source> source_;
};

}  // namespace bayou::commands
