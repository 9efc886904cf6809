#pragma once

#include <memory>
#include <vector>

#include "engine/source.h"
#include "store/spool.h"

namespace bayou::engine {

// Rows that wait in a spool, which the source keeps alive.
std::shared_ptr<const Source> MakeSpooledSource(Schema schema, std::shared_ptr<store::Spool> spool,
                                                std::vector<store::SpooledBatch> batches);

// A few rows in memory.
std::shared_ptr<const Source> MakeBatchSource(Schema schema, Batch batch);

}  // namespace bayou::engine
