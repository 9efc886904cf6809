#pragma once

#include <cstddef>
#include <mutex>
#include <vector>

#include "base/memory_budget.h"
#include "commands/optimize/bin_file.h"
#include "commands/write/file_format.h"
#include "store/spool.h"

namespace bayou::commands {

// The rows that fall on one stretch of a curve, which are about one row group. They are encoded as
// they come, which is how they take the least memory. Once the budget is spent or the row group is
// full, they wait in the spool.
class CurveRange {
 public:
  // All three must outlive this object.
  CurveRange(const FileFormat& format, MemoryBudget& budget, store::Spool& spool);
  ~CurveRange() { budget_.Release(reserved_); }

  // Several threads may call this at once.
  void Add(Batch rows);
  // Ends the range, and frees its memory.
  void MoveTo(BinFile& file);

 private:
  bool ReserveInAll(size_t bytes);

  const FileFormat& format_;
  MemoryBudget& budget_;
  store::Spool& spool_;

  std::mutex mutex_;
  parquet::RowGroupEncoder encoder_;
  size_t reserved_ = 0;
  std::vector<store::SpooledBatch> waiting_;
};

}  // namespace bayou::commands
