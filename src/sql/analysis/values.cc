// VALUES as a relation.

#include <algorithm>
#include <utility>

#include "base/column.h"
#include "base/error.h"
#include "sql/analysis/expressions.h"
#include "sql/analysis/queries.h"
#include "sql/functions/cast.h"

namespace bayou::sql::analysis {
namespace {

using Cells = std::vector<std::vector<Term>>;

std::vector<DataType> ColumnTypes(const Cells& rows) {
  std::vector<DataType> types(rows[0].size());
  for (const std::vector<Term>& row : rows) {
    for (size_t i = 0; i < types.size(); ++i) {
      if (row[i].type == types[i] && !types[i].is_nested()) continue;
      const DataType pair[] = {types[i], row[i].type};
      const std::optional<DataType> common = CommonType(pair, /*promote_strings=*/false);
      if (!common) {
        Fail("INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE",
             "Column {} of VALUES has both {} and {}.", i + 1, Describe(pair[0]),
             Describe(pair[1]));
      }
      types[i] = *common;
    }
  }
  return types;
}

// DuckDB takes some 30 microseconds to parse and bind a cell, and about five times that for a scan.
bool IsWorthHolding(const Cells& rows) {
  constexpr size_t kFewestCells = 16;
  const auto is_literal = [](const Term& cell) { return cell.literal.has_value(); };
  return rows.size() * rows[0].size() >= kFewestCells &&
         std::ranges::all_of(rows,
                             [&](const auto& row) { return std::ranges::all_of(row, is_literal); });
}

Batch ToBatch(const Cells& rows, const Schema& schema) {
  Batch batch(schema);
  for (const std::vector<Term>& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      batch.columns[i].Append(*row[i].literal);
    }
  }
  batch.size = rows.size();
  return batch;
}

std::string ToSql(const Cells& rows) {
  std::string sql;
  for (const std::vector<Term>& row : rows) {
    sql += sql.empty() ? "(VALUES (" : "), (";
    for (size_t i = 0; i < row.size(); ++i) {
      sql += i == 0 ? "" : ", ";
      sql += row[i].sql;
    }
  }
  return sql + "))";
}

}  // namespace

void CheckRowLengths(const ast::Values& values) {
  const size_t length = values.rows[0].size();
  for (size_t i = 0; i < values.rows.size(); ++i) {
    if (values.rows[i].size() != length || length == 0) {
      Fail("INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH",
           "Row {} of VALUES has {} values, and the first has {}.", i + 1, values.rows[i].size(),
           length);
    }
  }
}

Rows ReadValues(const ast::Values& values, const Environment& environment) {
  CheckRowLengths(values);
  const Scope scope{.environment = environment, .clause = {"VALUES"}};
  Cells rows;
  for (const ast::Expressions& cells : values.rows) {
    std::vector<Term>& row = rows.emplace_back();
    row.reserve(cells.size());
    for (const ast::ExpressionPtr& cell : cells) {
      row.push_back(Translate(*cell, scope));
    }
  }

  Schema schema;
  for (const DataType& type : ColumnTypes(rows)) {
    schema.push_back({Format("col{}", schema.size() + 1), type, /*nullable=*/false});
  }
  for (std::vector<Term>& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = Cast(row[i], schema[i].type, environment.context());
      schema[i].nullable |= row[i].nullable;
    }
  }
  std::string from =
      IsWorthHolding(rows) ? environment.catalog->Hold(schema, ToBatch(rows, schema)) : ToSql(rows);
  return Expose(Source{std::move(from), std::move(schema)}, *environment.statement);
}

}  // namespace bayou::sql::analysis
