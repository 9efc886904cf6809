#pragma once

#include <vector>

#include "commands/optimize/compaction.h"
#include "commands/session/context.h"

namespace bayou::commands {

// A column of the table, then positions of struct fields down to a primitive one.
using FieldPath = std::vector<size_t>;

// Writes the live rows of `bin` as files of about `file_bytes`, in which rows that are close in all
// of `dimensions` lie together.
//
// A sample cuts the curve into ranges of about one row group each. Every row then goes to its
// range, and nothing is sorted.
std::vector<delta::DataFile> Cluster(const Bin& bin, std::span<const FieldPath> dimensions,
                                     int64_t file_bytes, Outputs& outputs, Context& context);

}  // namespace bayou::commands
