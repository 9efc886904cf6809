#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/column.h"
#include "base/type.h"
#include "parquet/format/schema.h"
#include "parquet/options.h"
#include "parquet/read/source_file.h"
#include "parquet/write/layout.h"

namespace bayou::parquet {

// What is to happen to one top-level column in one row group.
struct ColumnEdits {
  const SourceFile& file;
  size_t row_group;
  const WriteOptions& options;

  const Field& field;
  const Node& node;  // In the new file, as are the leaves below it.
  std::span<const OutputLeaf> leaves;

  std::span<const uint32_t> deleted;
  std::span<const uint32_t> replaced;
  const Column* values = nullptr;  // One for each of `replaced`, if there are any.
};

}  // namespace bayou::parquet
