// A Delta table's log as a sequence of files, by the rules of Spark's DeltaSource.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "delta/change_feed.h"
#include "streaming/input.h"

namespace bayou::streaming {

struct TableLogRules {
  bool reads_change_feed = false;
  bool ignores_deletes = false;
  bool ignores_changes = false;
  bool skips_change_commits = false;
  bool allows_renamed_or_dropped_columns = false;
};

// What one version gives to a stream.
struct VersionFiles {
  std::vector<delta::FileChange> files;
  // False if the files describe changes, of which a batch must see all or none.
  bool may_be_split = true;
  // Whether the commit holds nothing but records, such as a stream's own offsets.
  bool is_idle = false;
};

class TableLog {
 public:
  // The stream's columns are those of `table`'s snapshot.
  TableLog(commands::OpenTable table, TableLogRules rules);

  const commands::OpenTable& table() const { return table_; }
  const TableLogRules& rules() const { return rules_; }

  // All files of a version, in an order that every process agrees on.
  VersionFiles ReadSnapshot(const delta::Snapshot& snapshot) const;
  // Fails if a stream cannot follow the commit.
  VersionFiles ReadCommit(int64_t version) const;

  // Fails unless the stream's columns can read the files that are written under `metadata`, which
  // is that of `version`.
  void CheckMetadata(const delta::Metadata& metadata, int64_t version) const;

  // The rows of `changes`, under the stream's columns.
  std::shared_ptr<const engine::Source> Open(std::vector<delta::FileChange> changes,
                                             Context& context) const;

 private:
  std::vector<delta::FileChange> AppendedBy(const delta::Actions& commit, int64_t version) const;
  int64_t TimeOf(int64_t version, const std::optional<delta::CommitInfo>& info) const;

  commands::OpenTable table_;
  TableLogRules rules_;
};

}  // namespace bayou::streaming
