#pragma once

#include "commands/cdc/decisions.h"
#include "commands/write/merge_rows.h"

namespace bayou::commands::cdc {

// Starts `write`, and carries out the changes of `decided`. `truncates` is whether some may be for
// rows with a NULL key, which no event can have.
MergedRows WriteChanges(const Decisions::Result& decided, const Shape& shape, bool truncates,
                        TableWrite& write);

}  // namespace bayou::commands::cdc
