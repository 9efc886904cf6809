#pragma once

#include <cstdint>

#include "base/column.h"

namespace bayou::streaming {

// Tells one sequence of rows from another, however each was cut into batches. It is stored, so the
// function must never change.
struct RowDigest {
  // Extends the sequence by `batch`.
  void Add(const Batch& batch);

  bool operator==(const RowDigest&) const = default;

  int64_t rows = 0;
  uint64_t hash = 0;
};

}  // namespace bayou::streaming
