#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "commands/write/task.h"
#include "delta/row_set.h"
#include "parquet/file_reader.h"
#include "store/read_ahead.h"

namespace bayou::commands {

// One data file, read as rows of its table. Several threads may use it at once.
class StoredFile {
 public:
  // Both arguments must outlive this object.
  StoredFile(const WritePlan& plan, const delta::DataFile& action);

  // For files that will be read whole, in about this order. Both arguments must outlive the result.
  static store::ReadAhead<std::unique_ptr<const StoredFile>> OpenEach(
      const WritePlan& plan, std::span<const delta::DataFile> actions);

  const parquet::FileReader& reader() const { return reader_; }
  const std::vector<Value>& partition() const { return partition_; }
  // The rows of its deletion vector.
  const delta::RowSet& dead_rows() const { return dead_rows_; }

  // Announces that the table's `columns` and the tracking will be read, in the row groups for which
  // `is_wanted` holds. There is an entry for each row group, to reset once it is read.
  std::vector<store::Prefetched> Prefetch(
      std::span<const size_t> columns,
      const std::function<bool(parquet::RowRange)>& is_wanted) const;
  // The bytes of the table's `columns` in the file.
  int64_t StoredSize(std::span<const size_t> columns) const;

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
  Schema StoredFields(std::span<const size_t> columns) const;

  const WritePlan& plan_;
  const delta::DataFile& action_;
  parquet::FileReader reader_;
  std::vector<Value> partition_;
  delta::RowSet dead_rows_;
  store::Prefetched first_row_group_;
};

}  // namespace bayou::commands
