#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/file_source.h"

namespace bayou::engine {

// Rows that lie in one row group.
struct RowGroupSlice {
  size_t row_group = 0;
  parquet::RowRange rows;
};

// Reads `columns` of `files.schema` from some slices of one file. `files` and `file` must outlive
// the result.
std::unique_ptr<PartReader> ReadFilePart(const FileSet& files, const ScanFile& file,
                                         std::span<const size_t> columns,
                                         parquet::FileReader reader,
                                         std::vector<RowGroupSlice> slices);

}  // namespace bayou::engine
