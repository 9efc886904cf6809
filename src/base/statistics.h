#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/predicate.h"
#include "base/value.h"

namespace bayou {

// What a writer knows exactly about one column of a data file.
struct ColumnStatistics {
  // Physical names, through structs only: an array, a map or a variant is one column.
  ColumnPath path;
  // The least and the greatest value by Compare, so `max` is NaN if any value is. They are NULL if
  // all rows are, or if the type has no order. A long string may be cut, to no less than 64 bytes:
  // `min` to a prefix, and `max` to a value above the true one.
  Value min;
  Value max;
  std::optional<int64_t> null_count;
};

struct FileStatistics {
  int64_t row_count = 0;
  std::vector<ColumnStatistics> columns;
};

}  // namespace bayou
