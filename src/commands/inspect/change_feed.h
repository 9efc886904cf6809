// The change data feed of a table, as a source for queries.

#pragma once

#include <memory>
#include <span>

#include "commands/session/context.h"
#include "delta/change_feed.h"
#include "delta/changed_rows.h"

namespace bayou::commands {

// A number is a version, and anything else a timestamp.
sql::AsOf ToAsOf(const sql::Constant& bound, Context& context);

// Like MakeScanFile, with all other rows of the file hidden.
engine::ScanFile ScanChangedRows(const delta::TableFolder& folder, const delta::Definition& table,
                                 const delta::ChangedRows& changed, const TimeZone& zone);

// A time starts the changes at the first commit that is not before it.
int64_t FirstVersion(const delta::History& history, const sql::AsOf& start);

// The rows of `feed`, with _change_type, _commit_version and _commit_timestamp.
std::shared_ptr<const engine::Source> ScanChanges(const OpenTable& table,
                                                  const delta::ChangeFeed& feed, Context& context);

// table_changes('name', start [, end]), whose first argument has been opened.
sql::Source CallTableChanges(const OpenTable& table, std::span<const sql::Constant> arguments,
                             Context& context);

// The same for the options readChangeFeed, startingVersion, startingTimestamp, endingVersion and
// endingTimestamp.
sql::Source OpenChangeFeed(const OpenTable& table, const ast::Options& options, Context& context);

}  // namespace bayou::commands
