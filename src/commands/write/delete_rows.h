#pragma once

#include <string>

#include "commands/write/row_query.h"
#include "commands/write/target.h"

namespace bayou::commands {

// A plan without actions for the rows of `target` that meet `where`, which is null for all.
RowPlan SelectRows(Target& target, const ast::Expression* where, Context& context);

// Starts `write`, deletes the rows that meet `where`, and returns how many those are. Whole
// partitions go without being read.
int64_t DeleteRows(TableWrite& write, const std::string& alias, const ast::Expression* where);

}  // namespace bayou::commands
