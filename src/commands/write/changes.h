// What Match hands to Apply: for each file, the rows to delete and the new values of others.

#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "delta/actions.h"
#include "delta/row_set.h"
#include "parquet/file_reader.h"
#include "store/spool.h"

namespace bayou::commands {

// New values for some rows of a file.
struct Updates {
  std::vector<int64_t> rows;  // Ascending.
  Batch values;               // Of the updated columns.
};

// Several threads may add to it, and afterwards several may read it.
class FileChanges {
 public:
  enum class Fate { kDeleted, kUpdated, kLeft };

  explicit FileChanges(delta::DataFile file) : file_(std::move(file)) {}

  const delta::DataFile& file() const { return file_; }

  // `rows` ascend. Returns one of them that has been claimed more than once, if any has.
  std::optional<int64_t> Claim(std::span<const int64_t> rows, Fate fate);
  // The values for `rows`, which were claimed as updated.
  void AddValues(std::span<const int64_t> rows, Batch values, store::Spool& spool);

  const delta::RowSet& deleted() const { return claimed_[static_cast<size_t>(Fate::kDeleted)]; }
  const delta::RowSet& updated() const { return claimed_[static_cast<size_t>(Fate::kUpdated)]; }
  size_t value_bytes() const { return value_bytes_; }
  Updates LoadUpdates(parquet::RowRange range) const;

 private:
  // Updates in the order of their rows, whose positions are the last column.
  struct Run {
    int64_t first_row = 0;
    int64_t last_row = 0;
    store::SpooledBatch batch;
  };

  const delta::DataFile file_;
  std::mutex mutex_;
  std::array<delta::RowSet, 3> claimed_;  // By Fate.
  std::vector<Run> runs_;
  size_t value_bytes_ = 0;
};

}  // namespace bayou::commands
