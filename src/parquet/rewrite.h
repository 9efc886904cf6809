// Making a changed copy of a Parquet file, by the cheapest means for each column chunk.

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "base/column.h"
#include "base/statistics.h"
#include "base/type.h"
#include "base/workers.h"
#include "parquet/file_reader.h"
#include "parquet/options.h"
#include "store/object_store.h"

namespace bayou::parquet {

// Ascending, distinct rows, counted from the first row of a row group.
using RowList = std::vector<uint32_t>;

// New values for some rows of one top-level column. They may well equal the old ones.
struct Replacement {
  std::shared_ptr<const RowList> rows;
  Column values;  // One for each of `rows`, of exactly the field's type.
};

// The changes to one row group. A row that is both deleted and replaced is deleted.
struct Edits {
  RowList deleted;
  // Empty, or one for each field of the output schema.
  std::vector<std::optional<Replacement>> replacements;
};

struct RewriteRequest {
  // Of the new file. A field that the old file lacks is NULL wherever nothing replaces it, and a
  // column that is not here is dropped.
  Schema schema;
  // Called once for each of the reader's row_groups(), in order.
  std::function<Edits(RowRange)> edits;
  // Called at most once, on any thread. RewriteFile closes the file.
  std::function<std::unique_ptr<store::OutputFile>()> create_file;
  // Writes the file even if no row is deleted and no value changes.
  bool always_write = false;
  // For chunks that are encoded anew. Copied and patched chunks keep their codec.
  WriteOptions options;
};

struct RewriteResult {
  enum class Outcome {
    kUnchanged,  // No file was created: the old one is still right.
    kEmpty,      // No file was created: no row is left.
    kWritten,
  };

  Outcome outcome = Outcome::kUnchanged;
  // The rest is set for kWritten only.
  int64_t file_size = 0;
  FileStatistics statistics;  // As from FileWriter::Finish.
  int64_t chunks_copied = 0;
  int64_t chunks_patched = 0;
  int64_t chunks_encoded = 0;
};

// The remaining rows keep their order. No deleted or replaced value is left anywhere in the new
// file. It uses all idle workers, and holds the edits of one row group at a time.
RewriteResult RewriteFile(const FileReader& reader, const RewriteRequest& request,
                          Workers& workers);

}  // namespace bayou::parquet
