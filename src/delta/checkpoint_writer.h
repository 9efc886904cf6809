#pragma once

#include <span>

#include "base/workers.h"
#include "delta/snapshot.h"

namespace bayou::delta {

// After the commit that made `snapshot`, and `added` these files.
bool IsCheckpointDue(const Snapshot& snapshot, std::span<const DataFile> added);

// Writes one file under the classic name, whole or not at all, and then _last_checkpoint. It
// follows the V2 spec where delta.checkpointPolicy asks for that. Returns the same version as the
// checkpoint has it, which is faster to read.
SnapshotPtr WriteCheckpoint(const Snapshot& snapshot, Workers& workers);

}  // namespace bayou::delta
