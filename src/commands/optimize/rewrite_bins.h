#pragma once

#include <span>
#include <vector>

#include "commands/optimize/clustering.h"
#include "commands/session/context.h"

namespace bayou::commands {

// Compacts each bin, or clusters it if there are `dimensions`. Returns the new files.
std::vector<delta::DataFile> RewriteBins(std::span<const Bin> bins,
                                         std::span<const FieldPath> dimensions, int64_t file_bytes,
                                         Outputs& outputs, Context& context);

}  // namespace bayou::commands
