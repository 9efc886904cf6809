// How a table's states follow the statements that replace all of its rows. Call these once the
// write has all of its files, before it commits.

#pragma once

#include <string>

#include "commands/write/table_write.h"

namespace bayou::commands::state {

// For TRUNCATE and REPLACE. States become empty with an empty table, and are otherwise in doubt.
void FollowReplacement(const std::string& operation, TableWrite& write);

// For RESTORE and CLONE. The table takes on the states of `source`, and loses its own.
void Adopt(const OpenTable& source, TableWrite& write);

}  // namespace bayou::commands::state
