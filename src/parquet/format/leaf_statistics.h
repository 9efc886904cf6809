#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/statistics.h"
#include "base/value.h"
#include "parquet/format/entries.h"
#include "parquet/format/schema.h"

namespace bayou::parquet {

// Whether a bound is a string as long as ColumnStatistics requires of one that is cut.
bool MayBeCut(const Value& bound);

// What is known exactly about some entries of a leaf.
struct LeafStatistics {
  // Widens the bounds, and counts NaNs. The storage must be one that bayou writes.
  void Add(const Values& values, const Storage& storage);
  // Counts the entries at each definition level.
  void AddLevels(const Entries& entries);
  void Merge(const LeafStatistics& other);

  // Shortens long strings, keeping them valid UTF-8 if they were.
  void CutBounds();
  // For a column that is this leaf itself.
  ColumnStatistics ToColumn(ColumnPath path) const;

  Value min;  // Both leave out NaN, and are NULL if no other value was seen.
  Value max;
  bool is_cut = false;
  int64_t null_count = 0;  // The entries without a value.
  int64_t nan_count = 0;
  std::vector<int64_t> definition_counts;
};

}  // namespace bayou::parquet
