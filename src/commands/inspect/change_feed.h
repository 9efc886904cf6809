// The change data feed of a table, as a source for queries.

#pragma once

#include <span>

#include "commands/session/context.h"
#include "delta/changed_rows.h"

namespace bayou::commands {

// A number is a version, and anything else a timestamp.
sql::AsOf ToAsOf(const sql::Constant& bound, Context& context);

// Like MakeScanFile, with all other rows of the file hidden.
engine::ScanFile ScanChangedRows(const delta::TableFolder& folder, const delta::Definition& table,
                                 const delta::ChangedRows& changed, const TimeZone& zone);

// table_changes('name', start [, end]), whose first argument has been opened.
sql::Source CallTableChanges(const OpenTable& table, std::span<const sql::Constant> arguments,
                             Context& context);

// The same for the options readChangeFeed, startingVersion, startingTimestamp, endingVersion and
// endingTimestamp.
sql::Source OpenChangeFeed(const OpenTable& table, const ast::Options& options, Context& context);

}  // namespace bayou::commands
