// What DuckDB's plan says about a query, before any row is read.

#pragma once

#include <cstddef>
#include <vector>

#include "base/predicate.h"

namespace bayou::engine {

struct QueryShape {
  struct Scan {
    size_t source = 0;  // Among the query's Sources.
    std::vector<size_t> columns;
    Predicate predicate;
  };

  // Without those that the optimizer has found needless.
  std::vector<Scan> scans;
  // Whether each row comes from one scanned row alone, so that parts of the input can run apart.
  bool is_row_wise = true;
  // Whether the inputs of its joins are the same rows whenever it runs, on any number of threads.
  bool is_repeatable = true;
};

}  // namespace bayou::engine
