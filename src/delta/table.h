#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <utility>

#include "base/workers.h"
#include "delta/snapshot.h"
#include "delta/table_folder.h"

namespace bayou::delta {

// A place that holds a Delta table, or may come to. It remembers the newest snapshot that it has
// seen, so keep one for each path. Thread-safe. history.h reads single commits and their times.
class Table {
 public:
  explicit Table(TableFolder folder) : folder_(std::move(folder)) {}

  const TableFolder& folder() const { return folder_; }

  // Whether there is a log, even one that we cannot read.
  bool Exists() const;

  // The newest version, or null if there is no log. It reads only the commits since the last call,
  // unless the table was dropped and made again.
  SnapshotPtr Find(Workers& workers);
  // The same, but fails with DELTA_MISSING_DELTA_TABLE.
  SnapshotPtr Latest(Workers& workers);
  // Fails with DELTA_VERSION_NOT_FOUND.
  SnapshotPtr At(int64_t version, Workers& workers);

 private:
  friend class Transaction;

  SnapshotPtr Cached() const;
  // Remembers `next`, which was made from `previous`, unless something newer is known by now.
  void Advance(const SnapshotPtr& previous, SnapshotPtr next);

  const TableFolder folder_;
  mutable std::mutex mutex_;
  SnapshotPtr cached_;
  // Listing the whole log is in vain until a commit of this time has expired.
  std::atomic<int64_t> oldest_commit_millis_ = 0;
};

}  // namespace bayou::delta
