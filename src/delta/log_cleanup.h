// PROTOCOL.md, "Metadata Cleanup".

#pragma once

#include <cstdint>

#include "base/workers.h"
#include "delta/snapshot.h"

namespace bayou::delta {

// Deletes the files of the log that lie before the newest readable checkpoint whose commit has
// expired. `oldest_millis` is what the last call for this table returned, or 0: nothing can be
// deleted, and so nothing is listed, until a commit of that time expires.
int64_t CleanLog(const Snapshot& latest, int64_t oldest_millis, Workers& workers);

}  // namespace bayou::delta
