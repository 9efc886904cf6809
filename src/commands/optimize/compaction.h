#pragma once

#include <vector>

#include "base/workers.h"
#include "commands/write/outputs.h"

namespace bayou::commands {

// Files of one partition that are rewritten together.
using Bin = std::vector<delta::DataFile>;

// Packs the files of one partition into bins of at most `max_bytes`, keeping their order. It leaves
// out what would gain nothing: a file that is alone in its bin and has few dead rows.
std::vector<Bin> PackBins(const std::vector<delta::DataFile>& files, int64_t max_bytes);

// Writes the live rows of `bin` as one file.
std::vector<delta::DataFile> Compact(const Bin& bin, Outputs& outputs, Workers& workers);

}  // namespace bayou::commands
