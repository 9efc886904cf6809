#include "delta/changed_rows.h"

#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/skipping.h"
#include "delta/data_file.h"
#include "delta/deletion_vector.h"
#include "delta/open_data_file.h"
#include "delta/partition_values.h"
#include "delta/schema_walk.h"

namespace bayou::delta {
namespace {

// Past this, running the statement again is no slower.
constexpr int64_t kMaxRowsToTest = 1 << 20;

using FilesByPath = std::vector<std::pair<std::string, const DataFile*>>;

FilesByPath Added(const Actions& commit) {
  FilesByPath files;
  for (const DataFile& file : commit.adds) {
    if (file.data_change) files.emplace_back(UriToPath(file.path), &file);
  }
  return files;
}

FilesByPath Removed(const Actions& commit) {
  FilesByPath files;
  for (const RemovedFile& removed : commit.removes) {
    if (removed.file.data_change) files.emplace_back(UriToPath(removed.file.path), &removed.file);
  }
  return files;
}

std::vector<ChangedRows> Subtract(const FilesByPath& files, const FilesByPath& others) {
  const std::unordered_map<std::string, const DataFile*> index(others.begin(), others.end());
  std::vector<ChangedRows> changes;
  for (const auto& [path, file] : files) {
    const auto other = index.find(path);
    if (other == index.end()) {
      changes.push_back({*file});
    } else if (other->second->deletion_vector) {
      changes.push_back({*file, *other->second});
    }
  }
  return changes;
}

// The column at `positions`, with nothing in it but the field at their end.
Field Prune(const Schema& fields, std::span<const size_t> positions) {
  Field field = fields[positions[0]];
  if (positions.size() > 1) {
    field.type = DataType::Struct({Prune(field.type.fields(), positions.subspan(1))});
  }
  return field;
}

// The values of some rows of one file, read as a predicate asks for its columns.
class RowValues {
 public:
  RowValues(const Definition& table, const DataFile& file, const parquet::FileReader& reader,
            std::vector<int64_t> rows, const TimeZone& zone)
      : table_(table), file_(file), reader_(reader), rows_(std::move(rows)), zone_(zone) {}

  ColumnRange RangeOf(const ColumnPath& path, size_t row) {
    auto entry = columns_.find(path);
    if (entry == columns_.end()) entry = columns_.emplace(path, Read(path)).first;
    const std::optional<Column>& column = entry->second;
    return column ? ColumnRange::Constant(column->ValueAt(row)) : ColumnRange();
  }

 private:
  std::optional<Column> Read(const ColumnPath& path) const {
    const Schema& schema = table_.physical_schema();
    const auto positions = FindPath(table_.schema(), path);
    if (!positions || FieldAt(schema, *positions).type.is_nested()) return std::nullopt;

    if (table_.IsPartitionColumn(positions->front())) {
      const Field& field = schema[positions->front()];
      const std::optional<Value> value = FindPartitionValue(file_.partition_values, field, zone_);
      if (!value) return std::nullopt;
      return Column::Repeat(field.type, *value, rows_.size());
    }
    Batch batch = reader_.Read({Prune(schema, *positions)}, rows_);
    Column* column = &batch.columns[0];
    while (!column->children.empty()) {
      column = &column->children[0];
    }
    return std::move(*column);
  }

  const Definition& table_;
  const DataFile& file_;
  const parquet::FileReader& reader_;
  const std::vector<int64_t> rows_;
  const TimeZone& zone_;
  std::map<ColumnPath, std::optional<Column>> columns_;
};

}  // namespace

std::vector<DataFile> Without(const std::vector<DataFile>& files,
                              const std::vector<DataFile>& others) {
  std::unordered_set<std::string> identities;
  for (const DataFile& file : others) {
    identities.insert(IdentityOf(file));
  }
  std::vector<DataFile> rest;
  for (const DataFile& file : files) {
    if (!identities.contains(IdentityOf(file))) rest.push_back(file);
  }
  return rest;
}

std::vector<ChangedRows> InsertedBy(const Actions& commit) {
  return Subtract(Added(commit), Removed(commit));
}

std::vector<ChangedRows> DeletedBy(const Actions& commit) {
  return Subtract(Removed(commit), Added(commit));
}

RowSet UnchangedRows(const TableFolder& folder, const ChangedRows& change, int64_t first,
                     int64_t count) {
  RowSet rows;
  if (change.other) {
    rows.AddRange(first, count);
    rows.Remove(ReadDeletedRows(folder, *change.other));
  }
  rows.Add(ReadDeletedRows(folder, change.file));
  return rows;
}

bool AnyRowMayMatch(const TableFolder& folder, const Definition& table, const ChangedRows& change,
                    const Predicate& predicate, const TimeZone& zone) {
  const parquet::FileReader reader = OpenDataFile(folder, table, change.file);
  const int64_t row_count = reader.row_count();
  if (row_count > UINT32_MAX) return true;

  RowSet changed;
  changed.AddRange(0, row_count);
  changed.Remove(UnchangedRows(folder, change, 0, row_count));
  if (changed.size() > kMaxRowsToTest) return true;

  const std::vector<uint32_t> rows = changed.OffsetsWithin(0, row_count);
  RowValues values(table, change.file, reader, {rows.begin(), rows.end()}, zone);
  for (size_t row = 0; row < rows.size(); ++row) {
    const auto range_of = [&](const ColumnPath& column) { return values.RangeOf(column, row); };
    if (MayMatch(predicate, range_of)) return true;
  }
  return false;
}

}  // namespace bayou::delta
