// Conversions between our columns and DuckDB's vectors.

#pragma once

#include <memory>

#include "base/column.h"
#include "engine/duckdb.h"

namespace bayou::engine {

// The type that sql::SpellType spells.
duckdb::LogicalType ToLogicalType(const DataType& type);

// Fills a flat vector, which has the room and no NULLs yet, with `count` rows from `first` on.
// Long strings stay in the column, which the vector then holds.
void FillVector(const std::shared_ptr<const Column>& column, size_t first, size_t count,
                duckdb::Vector& vector);

void AppendVector(const duckdb::Vector& vector, size_t count, Column& column);

// Replaces the rows of `batch` with those of `chunk`.
void ReadChunk(const duckdb::DataChunk& chunk, Batch& batch);

}  // namespace bayou::engine
