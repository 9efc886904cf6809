#include "delta/table.h"

#include "base/error.h"
#include "delta/log_files.h"
#include "delta/replay.h"

namespace bayou::delta {

bool Table::Exists() const {
  return folder_.store().Stat(CommitPath(folder_, 0)) || ListLog(folder_).LastVersion() >= 0;
}

SnapshotPtr Table::Find(Workers& workers) {
  const SnapshotPtr known = Cached();
  SnapshotPtr latest = known ? UpdateSnapshot(known, workers) : nullptr;
  if (!latest) {
    // It may be another table now.
    oldest_commit_millis_ = 0;
    latest = LoadSnapshot(folder_, std::nullopt, workers);
  }
  Advance(known, latest);
  return latest;
}

SnapshotPtr Table::Latest(Workers& workers) {
  SnapshotPtr latest = Find(workers);
  if (!latest) {
    Fail("DELTA_MISSING_DELTA_TABLE", "{} is not a Delta table: it has no commit in _delta_log.",
         folder_.root());
  }
  return latest;
}

SnapshotPtr Table::At(int64_t version, Workers& workers) {
  SnapshotPtr latest = Latest(workers);
  if (version == latest->version()) return latest;

  const bool is_committed = version >= 0 && version < latest->version();
  SnapshotPtr snapshot = is_committed ? LoadSnapshot(folder_, version, workers) : nullptr;
  if (!snapshot) {
    Fail("DELTA_VERSION_NOT_FOUND", "{} has no version {}. Its latest version is {}.",
         folder_.root(), version, latest->version());
  }
  return snapshot;
}

SnapshotPtr Table::Cached() const {
  const std::lock_guard lock(mutex_);
  return cached_;
}

void Table::Advance(const SnapshotPtr& previous, SnapshotPtr next) {
  const std::lock_guard lock(mutex_);
  if (cached_ == previous || !cached_ || (next && next->version() > cached_->version())) {
    cached_.swap(next);
  }
}

}  // namespace bayou::delta
