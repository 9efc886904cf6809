// A stream's checkpoint folder. Offsets commit with the rows, so for a stream into a table the
// folder holds only the stream's name.

#pragma once

#include <string>

#include "store/object_store.h"

namespace bayou::streaming {

// Returns the name of the stream that `folder` belongs to. A new folder is given to `name`, so a
// folder that was deleted leads to the same offsets again. `has_journal` is whether the stream
// keeps its offsets in the folder, which cannot change. Refuses a folder of Spark's.
std::string ClaimCheckpoint(store::ObjectStore& store, const std::string& folder,
                            const std::string& name, bool has_journal);

}  // namespace bayou::streaming
