// With TRACK HISTORY, the state holds values that the table has overwritten. They must go when
// their rows do, as people delete to erase.

#pragma once

#include <cstdint>

#include "commands/session/context.h"

namespace bayou::commands::cdc {

// Whether the state held values of deleted rows at the time `millis`.
bool HeldErasedValues(const OpenTable& table, int64_t millis, Context& context);

// Commits a state without such values, if there are any.
void ForgetErasedValues(const OpenTable& table, Context& context);

}  // namespace bayou::commands::cdc
