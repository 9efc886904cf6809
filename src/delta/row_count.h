#pragma once

#include <cstdint>

#include "delta/actions.h"
#include "delta/table_folder.h"

namespace bayou::delta {

// The rows in the Parquet file, deleted ones included: from its statistics, or else its footer.
int64_t StoredRowCount(const TableFolder& folder, const DataFile& file);

}  // namespace bayou::delta
