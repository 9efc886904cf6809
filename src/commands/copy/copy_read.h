// How a COPY INTO reads its files, given the table that they are for.

#pragma once

#include <string>
#include <vector>

#include "commands/files/read_files.h"
#include "sql/syntax/statement.h"

namespace bayou::commands {

// The columns that BY POSITION or a list fills, in order. Empty if columns go by name.
Schema PositionalColumns(const ast::CopyInto& statement, const Schema& table);

// A value that goes to the table as it is gets read in its column's type. That is faster than a
// cast, and only the reader can say where a bad one is. `evolves` is the copy option mergeSchema.
FileRead PlanCopyRead(const ast::CopyInto& statement, const Schema& table, bool evolves);

}  // namespace bayou::commands
