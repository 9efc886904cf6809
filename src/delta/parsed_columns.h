#pragma once

#include "base/column.h"
#include "delta/definition.h"

namespace bayou::delta {

// `adds` as a checkpoint of `table` must hold them: with stats_parsed and partitionValues_parsed
// under delta.checkpoint.writeStatsAsStruct, and without stats if writeStatsAsJson is false.
Column ToCheckpointAdds(const Definition& table, Column adds);

}  // namespace bayou::delta
