// The commits of a table, and their times. Times are milliseconds since the epoch.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "delta/actions.h"
#include "delta/snapshot.h"
#include "delta/table_folder.h"

namespace bayou::delta {

// Fails with DELTA_VERSION_NOT_FOUND if the commit is not in the log.
Actions ReadCommit(const TableFolder& folder, int64_t version);
// Empty if the commit has none.
CommitInfo ReadCommitInfo(const TableFolder& folder, int64_t version);

// The commits that the log still holds, up to the version of one snapshot.
class History {
 public:
  // Lists the whole log.
  explicit History(SnapshotPtr latest);

  const Snapshot& latest() const { return *latest_; }

  // Above the latest version if the log holds only a checkpoint.
  int64_t first_commit() const { return first_commit_; }
  int64_t last_version() const { return latest_->version(); }
  // The oldest version that can still be rebuilt.
  int64_t first_version() const { return first_version_; }

  // The in-commit timestamp, or else the time of the commit's file, raised to exceed the one
  // before. `version` must lie from first_commit to last_version.
  int64_t TimeOf(int64_t version) const;

  // The newest commit not after `millis`, if there is one.
  std::optional<int64_t> LastCommitAt(int64_t millis) const;

  // The version for TIMESTAMP AS OF. As in Spark, a time before the first version or after the
  // last is an error.
  int64_t VersionAt(int64_t millis) const;

 private:
  SnapshotPtr latest_;
  int64_t first_commit_ = 0;
  int64_t first_version_ = 0;
  int64_t first_with_timestamp_ = 0;
  std::vector<int64_t> file_times_;  // From first_commit_.
};

}  // namespace bayou::delta
