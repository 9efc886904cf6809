#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/column.h"
#include "base/memory_budget.h"
#include "store/posix_file.h"

namespace bayou::store {

class Spool;

// A batch that waits in memory or on disk. It must not outlive its spool.
class SpooledBatch {
 public:
  size_t size() const { return size_; }

  // Several threads may call this at once.
  std::shared_ptr<const Batch> Load() const;

 private:
  friend class Spool;

  size_t size_ = 0;
  // The rows; or, if they were spilled, just their types.
  std::shared_ptr<const Batch> batch_;
  const PosixFile* file_ = nullptr;
  int64_t offset_ = 0;
  size_t bytes_ = 0;
};

// Holds rows for later: in memory while the budget lasts, and then in a local file that has no
// name, so that not even a crash leaves it behind. Several threads may use it at once.
class Spool {
 public:
  Spool(std::shared_ptr<MemoryBudget> budget, std::string folder);

  SpooledBatch Put(Batch batch);

 private:
  std::shared_ptr<const Batch> TypesOf(const Batch& batch);
  const PosixFile& File();

  std::shared_ptr<MemoryBudget> budget_;
  std::string folder_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<const Batch>> types_;
  std::optional<PosixFile> file_;
  std::atomic<int64_t> file_size_ = 0;
};

}  // namespace bayou::store
