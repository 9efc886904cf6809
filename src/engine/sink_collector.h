#pragma once

#include <duckdb/main/client_config.hpp>

#include "engine/database.h"
#include "engine/duckdb.h"

namespace bayou::engine {

// Makes DuckDB's own threads hand a query's rows to our sinks, so that encoding them is as parallel
// as computing them. `make_sink` must outlive the query.
duckdb::get_result_collector_t CollectIntoSinks(RowOrder order, const SinkFactory& make_sink);

// Fails if DuckDB gave the query other types than the analyzer expects.
void CheckTypes(const duckdb::vector<duckdb::LogicalType>& types, const Schema& schema);

}  // namespace bayou::engine
