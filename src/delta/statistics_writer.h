// Writes the `stats` of an `add` action: PROTOCOL.md, "Per-file Statistics".

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/statistics.h"
#include "delta/definition.h"

namespace bayou::delta {

// A bound that some reader could misjudge is left out, which no reader can.
std::string SpellStatistics(const Definition& table, const FileStatistics& statistics);

// For a file that gains a deletion vector. `stats` may be empty or damaged.
std::string WidenStatistics(std::string_view stats, int64_t row_count);

}  // namespace bayou::delta
