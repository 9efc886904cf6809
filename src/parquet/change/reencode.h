#pragma once

#include <vector>

#include "parquet/change/column_edits.h"
#include "parquet/change/ordered_output.h"
#include "parquet/write/chunk_encoder.h"

namespace bayou::parquet {

struct ReencodedColumn {
  Piece piece;
  std::vector<ChunkSummary> chunks;
};

// Reads the column, edits its rows and encodes them. This serves every layout that can be read.
ReencodedColumn Reencode(const ColumnEdits& edits);

}  // namespace bayou::parquet
