// How far a script has come, as `txn` actions in each table that it changes.

#pragma once

#include <cstdint>
#include <optional>

#include "bayou/script.h"
#include "delta/transaction.h"

namespace bayou::commands {

// The place of one change in a run of a script.
struct ScriptMark {
  int64_t version = 0;      // Of the transaction id.
  int64_t fingerprint = 0;  // Of the script's text and parameters.
  int64_t changes_left = 0;
};

// What a table says about one txnAppId.
struct ScriptRecord {
  // The plain id, which a table gets with the script's last change to it, and which Spark knows.
  std::optional<int64_t> version;
  std::optional<ScriptMark> mark;
};

// Records the reads in `transaction`, unless that is null. `snapshot` may be null.
ScriptRecord ReadScriptRecord(const delta::Snapshot* snapshot, const std::string& app_id,
                              delta::Transaction* transaction);

// Writes the parts that `record` has.
void WriteScriptRecord(const ScriptRecord& record, const std::string& app_id,
                       delta::Transaction& transaction);

}  // namespace bayou::commands
