#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "base/workers.h"

namespace bayou {

// Like Workers::ForEach, but runs at most `lanes` tasks at once, and leaves other threads to their
// inner loops. The tasks of one lane run in order, so they may share state.
void ForEachInLanes(Workers& workers, std::string_view stage, size_t lanes, size_t count,
                    const std::function<void(size_t lane, size_t index)>& task);

}  // namespace bayou
