// How far the statistics in a footer can be trusted, whoever wrote them.

#pragma once

#include <cstddef>
#include <optional>

#include "base/statistics.h"
#include "base/type.h"
#include "parquet/format/leaf_statistics.h"
#include "parquet/read/source_file.h"

namespace bayou::parquet {

// What LeafStatistics::Add would find in a chunk that is read as `type`, but for bounds that are
// cut as ColumnStatistics allows. Nothing if the footer does not tell.
std::optional<LeafStatistics> ExactStatistics(const SourceFile& file, size_t row_group,
                                              const Node& leaf, const DataType& type);

// The same for LeafStatistics::AddLevels.
std::optional<LeafStatistics> ExactLevelCounts(const SourceFile& file, size_t row_group,
                                               const Node& leaf);

// As FileReader::Bounds, without the path.
std::optional<ColumnStatistics> SafeBounds(const SourceFile& file, size_t row_group,
                                           const Node& leaf, const DataType& type);

}  // namespace bayou::parquet
