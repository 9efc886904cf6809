#pragma once

#include <string>

#include "engine/duckdb.h"

namespace bayou::engine {

// Makes DuckDB spill into a store::SpillFolder in `parent`.
void ConfigureSpilling(const std::string& parent, duckdb::DBConfig& config);

}  // namespace bayou::engine
