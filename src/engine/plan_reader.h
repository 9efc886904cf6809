#pragma once

#include <duckdb/planner/logical_operator.hpp>

#include "engine/database.h"
#include "engine/duckdb.h"
#include "engine/query_shape.h"

namespace bayou::engine {

// `plan` is optimized, and scans `sources`.
QueryShape ReadPlan(const duckdb::LogicalOperator& plan, const Sources& sources);

}  // namespace bayou::engine
