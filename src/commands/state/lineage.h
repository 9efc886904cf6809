// Which state goes with a version of a table. The reserved `txn` alone does not say: another engine
// leaves it as it is when it restores, replaces or truncates the table, and drops it when it
// expires or the table is cloned.

#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "commands/state/manifest.h"

namespace bayou::commands::state {

struct Resolved {
  // Empty if there is no state. Its `doubt` says if it cannot be trusted.
  Manifest manifest;
  std::optional<int64_t> number;  // Of the file that holds `manifest`, if one does.
  // Whether its files are missing or cannot be told from uncommitted ones, so that it is no use.
  bool is_lost = false;
};

// It reads the commits since the state's own. `table` may have no snapshot.
Resolved Resolve(const OpenTable& table, const std::string& name, Workers& workers);

// The states that a table has, or may have had.
std::set<std::string> StateNames(const OpenTable& table);

// The state after `operation` has removed all rows of its table. If it put other rows in their
// place, those may or may not be the ones that the state knows of.
Manifest AfterReplacement(Manifest manifest, const std::string& operation, bool has_rows);

}  // namespace bayou::commands::state
