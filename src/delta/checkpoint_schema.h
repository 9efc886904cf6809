// PROTOCOL.md, "Checkpoint Schema". file_columns.h has the types of `add` and `remove`.

#pragma once

#include "base/type.h"

namespace bayou::delta {

// The columns of the actions that describe the table. The first member of each is never NULL.
const Schema& TableActionColumns();

// The two more that a V2 checkpoint has.
const Field& SidecarColumn();
const Field& CheckpointMetadataColumn();

}  // namespace bayou::delta
