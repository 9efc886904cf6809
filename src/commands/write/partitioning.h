#pragma once

#include <algorithm>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/column.h"
#include "base/skipping.h"

namespace bayou::commands {

// Delta stores an empty string or binary in a partition column as NULL.
bool IsNullPartitionValue(const Column& column, size_t row);

struct PartitionLess {
  bool operator()(const std::vector<Value>& left, const std::vector<Value>& right) const {
    return std::ranges::lexicographical_compare(left, right, ValueLess());
  }
};

using PartitionSet = std::set<std::vector<Value>, PartitionLess>;

// The rows of a batch that belong to one partition.
struct PartitionRows {
  std::vector<Value> values;
  std::vector<uint32_t> rows;
};

// Groups rows by their values in `columns`. A key is the same for a partition in every batch.
std::unordered_map<std::string, PartitionRows> GroupByPartition(const Batch& batch,
                                                                std::span<const size_t> columns);

}  // namespace bayou::commands
