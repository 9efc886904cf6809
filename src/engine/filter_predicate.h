#pragma once

#include <span>

#include <duckdb/planner/table_filter_set.hpp>

#include "base/predicate.h"
#include "base/type.h"
#include "engine/duckdb.h"

namespace bayou::engine {

// What the filters that DuckDB pushed down say, as far as a Predicate can say it. `columns` are the
// positions in `schema` that the scan reads.
Predicate ToPredicate(const duckdb::TableFilterSet& filters, const Schema& schema,
                      std::span<const size_t> columns);

}  // namespace bayou::engine
