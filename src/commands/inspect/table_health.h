#pragma once

#include "commands/session/context.h"

namespace bayou::commands {

// One row: the table's sizes, rows, features and columns, a histogram of its file sizes, and the
// maintenance that would help.
Rows DescribeHealth(const OpenTable& table, Context& context);

}  // namespace bayou::commands
