#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/column.h"
#include "base/statistics.h"
#include "base/type.h"
#include "parquet/column_cursor.h"
#include "store/object_store.h"

namespace bayou::parquet {

// How the fields of a schema find their columns in a file.
enum class ColumnMatching {
  kByName,     // Exactly, or else ignoring case.
  kByFieldId,  // A field without an id is matched by name. A file without any ids is refused.
};

// Consecutive rows of a file, which count from 0.
struct RowRange {
  int64_t first = 0;
  int64_t count = 0;
};

// Reads one Parquet file. Several threads may use it at once.
//
// Every failure names the file. A damaged one is FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER or
// FAILED_READ_FILE.NO_HINT, and a column that cannot become the type asked for is
// FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH.
class FileReader {
 public:
  // Reads the footer.
  explicit FileReader(std::unique_ptr<store::InputFile> file,
                      ColumnMatching matching = ColumnMatching::kByName);
  FileReader(FileReader&& other) noexcept;
  FileReader& operator=(FileReader&& other) noexcept;
  ~FileReader();

  int64_t row_count() const;
  // In order, and without the empty ones.
  const std::vector<RowRange>& row_groups() const;

  // The file's own columns, in the types that Spark infers for them.
  Schema InferSchema() const;

  // The statistics of `schema`'s columns, from the footer alone. A column that the footer does not
  // describe exactly is left out: floating-point bounds usually ignore NaN, for example.
  FileStatistics FooterStatistics(const Schema& schema) const;

  // One column for each field of `schema`, converted to its type. Only the leaves that `schema`
  // names are read, at any depth, and what the file lacks is NULL.
  Batch Read(const Schema& schema, RowRange rows) const;
  // The same for ascending, distinct rows. Pages that hold none of them are not decompressed.
  Batch Read(const Schema& schema, std::span<const int64_t> rows) const;

  // `row_group` is a position in row_groups().
  ColumnCursor OpenColumn(size_t row_group, const Field& wanted) const;

  // What the footer says about one primitive field of `schema` in one row group, for skipping. The
  // bounds need not be tight: `max` is NaN wherever the footer does not rule NaN out. Both are NULL
  // only if all rows are. There is no answer if the footer has none, or none that can be trusted.
  std::optional<ColumnStatistics> Bounds(size_t row_group, const Schema& schema,
                                         const ColumnPath& path) const;

  // For the rest of this layer.
  const SourceFile& source() const { return *source_; }

 private:
  std::unique_ptr<const SourceFile> source_;
};

}  // namespace bayou::parquet
