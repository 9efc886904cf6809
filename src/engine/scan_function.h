#pragma once

#include "engine/duckdb.h"

namespace bayou::engine {

// bayou_scan(id) reads one of its query's Sources.
duckdb::TableFunction MakeScanFunction();

}  // namespace bayou::engine
