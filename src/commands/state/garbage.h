#pragma once

#include <cstdint>

#include "commands/session/context.h"
#include "delta/garbage.h"

namespace bayou::commands::state {

// Adds the state files that no version of the last `retention_millis` needs, by the rules of
// delta::FindGarbage.
void AddGarbage(const OpenTable& table, int64_t retention_millis, delta::GarbageScope scope,
                Workers& workers, delta::Garbage& garbage);

}  // namespace bayou::commands::state
