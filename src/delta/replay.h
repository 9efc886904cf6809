// Rebuilds versions of a table from its log.

#pragma once

#include <cstdint>
#include <optional>

#include "base/workers.h"
#include "delta/log_state.h"
#include "delta/snapshot.h"
#include "delta/table_folder.h"

namespace bayou::delta {

// Reads `version`, or else the newest one, from the newest checkpoint that can be read. Null if
// there is no log. A gap or a damaged commit is an error that names the file.
SnapshotPtr LoadSnapshot(const TableFolder& folder, std::optional<int64_t> version,
                         Workers& workers);

// The newest version, from the commits after `known`; `known` itself if there are none. Null if
// the log no longer continues from `known`.
SnapshotPtr UpdateSnapshot(const SnapshotPtr& known, Workers& workers);

// `earlier` may be null. Its definition is reused if nothing has changed it.
SnapshotPtr MakeSnapshot(const TableFolder& folder, LogState state, const Snapshot* earlier);

}  // namespace bayou::delta
