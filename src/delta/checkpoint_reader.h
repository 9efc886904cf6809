// Reads checkpoints of every kind: classic, multi-part, and V2 in JSON or Parquet with sidecars.

#pragma once

#include <string>
#include <vector>

#include "base/workers.h"
#include "delta/log_files.h"
#include "delta/log_state.h"

namespace bayou::delta {

// Fails if any file is missing or damaged, or if it lacks the protocol or the metadata.
LogState ReadCheckpoint(const TableFolder& folder, const Checkpoint& checkpoint, Workers& workers);

std::vector<std::string> ReadSidecarPaths(const TableFolder& folder, const Checkpoint& checkpoint);

}  // namespace bayou::delta
