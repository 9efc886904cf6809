// Handing rows to Arrow's C interfaces.

#pragma once

#include <functional>
#include <memory>

#include "base/column.h"
#include "base/type.h"
#include "bayou/arrow.h"

namespace bayou {

// Gives the next batch, or null after the last.
using BatchSupplier = std::function<std::shared_ptr<const Batch>()>;

// A stream that shares the batches' memory wherever the layouts agree. What `next` throws becomes
// the stream's error.
ArrowArrayStream ExportStream(Schema schema, BatchSupplier next);

}  // namespace bayou
