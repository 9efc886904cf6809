// The expressions that a table stores: defaults, generated columns and constraints. They come from
// an untrusted log, so they may use nothing but listed functions and the columns of their own row.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/session/context.h"

namespace bayou::commands {

// An expression over one row, whose columns are `alias`.c0, `alias`.c1, ...
struct RowExpression {
  sql::Term term;
  std::vector<size_t> columns;  // Those that it mentions, ascending.
};

RowExpression AnalyzeOverRow(const ast::Expression& expression, const Schema& schema,
                             const std::string& alias, Context& context);

// Column `position` of the relation `alias`.
sql::Term ColumnTerm(std::string_view alias, const Schema& schema, size_t position);

// "c<first>, c<first + 1>, ..."
std::string ListColumns(size_t count, size_t first = 0);

bool IsGenerated(const Field& column);
// Generated, or an identity.
bool IsComputed(const Field& column);
// Both give the column's type. A column without a default has NULL.
sql::Term DefaultOf(const Field& column, Context& context);
RowExpression GenerationOf(const Field& column, const Schema& schema, const std::string& alias,
                           Context& context);

// A condition that must be true for each row that is written.
struct RowCheck {
  RowExpression condition;
  std::string error_class;
  std::string description;  // Completes "A row violates ...".
};

std::vector<RowCheck> ConstraintsOf(const delta::Definition& table, const std::string& alias,
                                    Context& context);

// A term of `type` that fails with the check's error, and shows the row's values.
sql::Term RaiseViolation(const RowCheck& check, const Schema& schema, const std::string& alias,
                         const DataType& type, Context& context);

}  // namespace bayou::commands
