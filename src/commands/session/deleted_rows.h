#pragma once

#include <cstdint>
#include <vector>

#include "commands/session/table_source.h"
#include "delta/deletion_vector.h"

namespace bayou::commands {

// The ScanFile::hidden_rows of a file with a deletion vector. Being a type of its own, it can be
// told from others, and made again in another process.
struct DeletedRows {
  std::vector<int64_t> operator()(parquet::RowRange rows) const {
    return RowsWithin(delta::ReadDeletedRows(folder, file), rows);
  }

  delta::TableFolder folder;
  delta::DataFile file;
};

}  // namespace bayou::commands
