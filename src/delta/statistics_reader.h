// Reads chosen columns from the `stats` of `add` actions, trusting no more than every writer keeps.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "base/predicate.h"
#include "base/skipping.h"
#include "base/type.h"

namespace bayou::delta {

// For one thread at a time.
class StatisticsReader {
 public:
  StatisticsReader();
  ~StatisticsReader();

  // Returns the number by which RangeOf knows a primitive field. `path` has physical names.
  size_t Watch(const ColumnPath& path, const Field& field);

  // Statistics that are empty or damaged say nothing.
  void Read(std::string_view stats);

  // For the statistics read last.
  std::optional<int64_t> row_count() const;
  ColumnRange RangeOf(size_t column) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace bayou::delta
