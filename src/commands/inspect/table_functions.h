#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "commands/session/context.h"

namespace bayou::commands {

// The table functions that look at a Delta table, which their first argument names: table_changes,
// table_changes_by_path, table_diff and table_health. Nothing for any other `function`.
std::optional<sql::Source> InspectTable(std::string_view function,
                                        std::span<const sql::Constant> arguments,
                                        const SchemaName& current, Context& context);

}  // namespace bayou::commands
