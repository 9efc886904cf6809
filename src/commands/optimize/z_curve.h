#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/column.h"

namespace bayou::commands {

// Gives rows positions on a Z-order curve, which interleaves the bits of their ranks in several
// columns. Ranks come from a sample, so that each column weighs the same whatever its values.
class ZCurve {
 public:
  // One column of primitive values for each dimension.
  explicit ZCurve(const Batch& sample);

  // `dimensions` are like the sample's columns.
  std::vector<uint64_t> Positions(std::span<const Column* const> dimensions) const;

 private:
  // The sample's distinct quantiles in one dimension, in whichever of the two forms fits its type.
  struct Scale {
    std::vector<uint64_t> numbers;
    std::vector<std::string> strings;
  };

  int bits_;  // For each dimension.
  std::vector<Scale> scales_;
  std::vector<uint64_t> spread_;  // For each rank: its bits, as far apart as there are dimensions.
};

}  // namespace bayou::commands
