#pragma once

#include <duckdb/planner/table_filter.hpp>

#include "base/predicate.h"
#include "base/type.h"
#include "engine/duckdb.h"

namespace bayou::engine {

// What a filter that DuckDB pushed down on `column` says, as far as a Predicate can say it.
Predicate ToPredicate(const duckdb::TableFilter& filter, const Field& column);

}  // namespace bayou::engine
