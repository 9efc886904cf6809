// Makes and interprets `add` and `cdc` actions.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/statistics.h"
#include "base/time_zone.h"
#include "base/value.h"
#include "delta/actions.h"
#include "delta/definition.h"

namespace bayou::delta {

// Here, `partition` has a value for each of Definition::partition_columns, in that order. An empty
// string or binary is stored as NULL. Paths are relative to the table's root, and unescaped.

// "year=2024/city=S%2FF/", as Spark names it. Empty if the table has no partitions. Under column
// mapping it is a short random name, since column names can change.
std::string PartitionFolder(const Definition& table, std::span<const Value> partition);

// Unique paths for new files, in the partition's folder.
std::string NewDataFilePath(const Definition& table, std::span<const Value> partition);
std::string NewChangeFilePath(const Definition& table, std::span<const Value> partition);

// Keeps the statistics of Definition::indexed_columns, in the form that other engines can trust.
DataFile MakeDataFile(const Definition& table, std::string_view path, int64_t size,
                      std::span<const Value> partition, const FileStatistics& statistics);

DataFile MakeChangeFile(const Definition& table, std::string_view path, int64_t size,
                        std::span<const Value> partition);

// `file` with `vector` in place of its own, so `vector` must list the rows deleted earlier too.
// `row_count` is that of the Parquet file. The statistics become wide bounds.
DataFile WithDeletionVector(DataFile file, DeletionVector vector, int64_t row_count);

// `zone` serves for timestamps that were written without one.
std::vector<Value> PartitionOf(const Definition& table, const DataFile& file, const TimeZone& zone);

// The rows in the Parquet file, deleted ones included, if the statistics give them.
std::optional<int64_t> RowCount(const DataFile& file);
int64_t DeletedRowCount(const DataFile& file);
int64_t TotalSize(std::span<const DataFile> files);

// Equal for two actions just if they mean the same path with the same deletion vector.
std::string IdentityOf(const DataFile& file);

}  // namespace bayou::delta
