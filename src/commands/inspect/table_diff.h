// The rows in which two versions of a table differ. It needs no change feed.

#pragma once

#include <span>
#include <string>

#include "commands/session/context.h"

namespace bayou::commands {

// The column `_change_type`, and then the columns of the later version. A row that only `from` has
// is a "delete", and one that only `to` has an "insert", as often as it is more there. If one of
// each has the same `keys`, they are an "update_preimage" and an "update_postimage".
//
// It reads only the files that the two do not share. Unless rows only come or only go, they are
// sorted by `keys`, or else by the first column, so that a changed row lies next to its old self.
sql::Source DiffVersions(const delta::Snapshot& from, const delta::Snapshot& to,
                         std::span<const std::string> keys, Context& context);

// table_diff('name', from [, to [, 'key', ...]]), whose first argument has been opened. A number
// is a version, a string a timestamp, and NULL for `to` the latest version.
sql::Source CallTableDiff(const OpenTable& table, std::span<const sql::Constant> arguments,
                          Context& context);

}  // namespace bayou::commands
