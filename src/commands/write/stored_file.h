#pragma once

#include <functional>
#include <span>
#include <vector>

#include "commands/write/task.h"
#include "delta/row_set.h"
#include "parquet/file_reader.h"

namespace bayou::commands {

// One data file, read as rows of its table. Several threads may use it at once.
class StoredFile {
 public:
  // Both arguments must outlive this object.
  StoredFile(const WritePlan& plan, const delta::DataFile& action);

  const parquet::FileReader& reader() const { return reader_; }
  const std::vector<Value>& partition() const { return partition_; }
  // The rows of its deletion vector.
  const delta::RowSet& dead_rows() const { return dead_rows_; }

  // Calls `use` with the positions of the live rows, in pieces that are small enough to read at
  // once.
  void ForEachLivePiece(const std::function<void(std::span<const int64_t>)>& use) const;

  // In these, `rows` ascend.
  Column ReadColumn(size_t column, std::span<const int64_t> rows) const;
  Batch ReadRows(std::span<const int64_t> rows) const;
  // The row id and the commit version of each, if the table tracks rows.
  std::vector<Column> ReadTracking(std::span<const int64_t> rows) const;
  // The rows as a new file holds them: FileFormat::schema.
  Batch ReadForRewrite(std::span<const int64_t> rows) const;

 private:
  const WritePlan& plan_;
  const delta::DataFile& action_;
  parquet::FileReader reader_;
  std::vector<Value> partition_;
  delta::RowSet dead_rows_;
};

}  // namespace bayou::commands
