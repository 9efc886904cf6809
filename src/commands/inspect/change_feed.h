// The change data feed of a table, as a source for queries.

#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "commands/session/context.h"

namespace bayou::commands {

// table_changes('name', start [, end]) or table_changes_by_path('path', start [, end]), where a
// number is a version and anything else a timestamp. Nothing for any other `function`.
std::optional<sql::Source> CallTableChanges(std::string_view function,
                                            std::span<const sql::Constant> arguments,
                                            const SchemaName& current, Context& context);

// The same for the options readChangeFeed, startingVersion, startingTimestamp, endingVersion and
// endingTimestamp.
sql::Source OpenChangeFeed(const OpenTable& table, const ast::Options& options, Context& context);

}  // namespace bayou::commands
