// Delta tables as sources for queries.

#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/time_zone.h"
#include "delta/row_set.h"
#include "delta/snapshot.h"
#include "engine/file_source.h"

namespace bayou::commands {

// Only the join order depends on it.
inline constexpr int64_t kAssumedBytesPerRow = 32;

// What the scans of one table selected, which a write to it must record as read. Thread-safe.
class ScanLog {
 public:
  struct Entry {
    Predicate predicate;
    std::vector<delta::DataFile> files;
  };

  void Add(Entry entry);
  std::vector<Entry> Take();

 private:
  std::mutex mutex_;
  std::vector<Entry> entries_;
};

parquet::ColumnMatching MatchingOf(const delta::Definition& table);

// The table's columns, and no files yet. Its first constants are the partition values.
engine::FileSet DescribeColumns(std::shared_ptr<store::ObjectStore> store,
                                const delta::Definition& table);

// `file` with its partition values as constants, and the rows of its deletion vector hidden.
engine::ScanFile MakeScanFile(const delta::TableFolder& folder, const delta::Definition& table,
                              const delta::DataFile& file, const TimeZone& zone);

// Adds Spark's `_metadata`, a struct of `fields`, whose values `column` gives.
void AddMetadataColumn(Schema fields, engine::FileColumn column, engine::FileSet& files);

// The members of `set` that lie in `range`, ascending.
std::vector<int64_t> RowsWithin(const delta::RowSet& set, parquet::RowRange range);

struct TableScan {
  std::shared_ptr<store::ObjectStore> store;
  delta::SnapshotPtr snapshot;
  // What the rows are read as. Under schema evolution, it is ahead of the snapshot's.
  std::shared_ptr<const delta::Definition> definition;
  std::shared_ptr<const TimeZone> zone;
  std::weak_ptr<ScanLog> log;  // May be null. A query outlives its statement, and with it the log.
  // If set, these are scanned in place of the snapshot's files.
  std::optional<std::vector<delta::DataFile>> files;
  // Sees each selected file, and returns the number that its rows get in the file column.
  std::function<int64_t(const delta::DataFile&)> number_file;
};

// A source has the table's columns, Spark's `_metadata`, and then these. They count from
// `_metadata`.
struct HiddenColumn {
  static constexpr size_t kFile = 1;  // BIGINT; only with TableScan::number_file.
  static constexpr size_t kRow = 2;   // BIGINT; likewise.
};

engine::FileSet DescribeTableScan(TableScan scan);

}  // namespace bayou::commands
