// How the columns of a MERGE's source meet those of its target.

#pragma once

#include <optional>

#include "commands/session/context.h"
#include "sql/syntax/statement.h"

namespace bayou::commands {

// What the clauses assign from `source`: all of it for a star, and otherwise only the columns and
// fields that are named on the left of an assignment.
Schema AssignedColumns(const ast::Merge& statement, const OpenTable& table, const Schema& source);

// The column of `source` that a star assigns to `column`. It may lack one only if the schema
// evolves, or if the table can compute the value.
std::optional<size_t> FindSourceColumn(const Field& column, const Schema& source, bool evolves);

}  // namespace bayou::commands
