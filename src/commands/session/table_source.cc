#include "commands/session/table_source.h"

#include <algorithm>
#include <utility>

#include "commands/session/deleted_rows.h"
#include "commands/session/warehouse.h"
#include "delta/data_file.h"

namespace bayou::commands {
namespace {

using engine::FileColumn;
using Kind = FileColumn::Kind;

// The constants of a file that follow its partition values.
enum FileConstant : size_t { kPath, kName, kSize, kModified, kBaseRowId, kCommitVersion, kNumber };

Value OrNull(std::optional<int64_t> number) { return number ? Value(*number) : Value(); }

void AddTableMetadata(const delta::Definition& table, engine::FileSet& files) {
  Schema fields;
  FileColumn column{Kind::kStruct};
  const auto add = [&](std::string name, TypeId type, Kind kind, size_t constant,
                       std::string stored = {}) {
    fields.push_back({std::move(name), type, false});
    column.fields.push_back(
        {kind, {std::move(stored), type}, table.partition_columns().size() + constant});
  };
  add("file_path", TypeId::kString, Kind::kConstant, kPath);
  add("file_name", TypeId::kString, Kind::kConstant, kName);
  add("file_size", TypeId::kLong, Kind::kConstant, kSize);
  add("file_modification_time", TypeId::kTimestamp, Kind::kConstant, kModified);
  add("row_index", TypeId::kLong, Kind::kRowIndex, 0);
  if (const auto tracking = table.row_tracking()) {
    add("row_id", TypeId::kLong, Kind::kStoredOrOffset, kBaseRowId, tracking->row_id);
    add("base_row_id", TypeId::kLong, Kind::kConstant, kBaseRowId);
    add("default_row_commit_version", TypeId::kLong, Kind::kConstant, kCommitVersion);
    add("row_commit_version", TypeId::kLong, Kind::kStoredOrConstant, kCommitVersion,
        tracking->row_commit_version);
  }
  AddMetadataColumn(std::move(fields), std::move(column), files);
}

// `predicate`, with true for whatever it says about hidden columns.
Predicate OnTableColumns(Predicate predicate, const Schema& schema) {
  if (!predicate.column.empty() && !FindField(schema, predicate.column[0])) return {};
  for (Predicate& child : predicate.children) {
    child = OnTableColumns(std::move(child), schema);
  }
  return predicate;
}

std::vector<engine::ScanFile> Select(const TableScan& scan, const Predicate& wanted,
                                     Workers& workers) {
  // A column whose type is about to widen has statistics of its old type.
  const delta::Definition& stored = scan.snapshot->definition();
  Schema comparable = stored.schema();
  std::erase_if(comparable, [&](const Field& field) {
    const Schema& schema = scan.definition->schema();
    return schema[FindField(schema, field.name).value()].type != field.type;
  });
  Predicate predicate = OnTableColumns(wanted, comparable);
  std::vector<delta::DataFile> files =
      scan.files ? *scan.files : scan.snapshot->Files(predicate, *scan.zone, workers);

  std::vector<engine::ScanFile> selected;
  for (const delta::DataFile& file : files) {
    engine::ScanFile& added = selected.emplace_back(
        MakeScanFile(scan.snapshot->folder(), *scan.definition, file, *scan.zone));
    added.constants.insert(
        added.constants.end(),
        {SpellLocation(delta::PathToUri(added.path)), added.path.substr(added.path.rfind('/') + 1),
         file.size, file.modification_time * 1000, OrNull(file.base_row_id),
         OrNull(file.default_row_commit_version)});
    if (scan.number_file) added.constants.emplace_back(scan.number_file(file));
  }
  if (const auto log = scan.log.lock()) log->Add({std::move(predicate), std::move(files)});
  return selected;
}

}  // namespace

void ScanLog::Add(Entry entry) {
  const std::lock_guard lock(mutex_);
  entries_.push_back(std::move(entry));
}

std::vector<ScanLog::Entry> ScanLog::Take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(entries_, {});
}

parquet::ColumnMatching MatchingOf(const delta::Definition& table) {
  return table.column_mapping() == delta::ColumnMapping::kId ? parquet::ColumnMatching::kByFieldId
                                                             : parquet::ColumnMatching::kByName;
}

engine::FileSet DescribeColumns(std::shared_ptr<store::ObjectStore> store,
                                const delta::Definition& table) {
  engine::FileSet files{std::move(store), table.schema(), {}, MatchingOf(table)};
  for (const Field& field : table.physical_schema()) {
    files.columns.push_back({Kind::kStored, field});
  }
  for (size_t i = 0; i < table.partition_columns().size(); ++i) {
    files.columns[table.partition_columns()[i]] = {.kind = Kind::kConstant, .constant = i};
  }
  return files;
}

engine::ScanFile MakeScanFile(const delta::TableFolder& folder, const delta::Definition& table,
                              const delta::DataFile& file, const TimeZone& zone) {
  engine::ScanFile scan_file{folder.Resolve(file.path), file.size,
                             delta::PartitionOf(table, file, zone)};
  if (file.deletion_vector) scan_file.hidden_rows = DeletedRows{folder, file};
  return scan_file;
}

void AddMetadataColumn(Schema fields, FileColumn column, engine::FileSet& files) {
  // As in Spark, a real column of that name pushes this one aside.
  std::string name = "_metadata";
  while (FindField(files.schema, name)) {
    name.insert(0, "_");
  }
  files.schema.push_back({name, DataType::Struct(std::move(fields)), false});
  files.columns.push_back(std::move(column));
}

std::vector<int64_t> RowsWithin(const delta::RowSet& set, parquet::RowRange range) {
  constexpr int64_t kStep = int64_t{1} << 30;
  std::vector<int64_t> rows;
  for (int64_t done = 0; done < range.count; done += kStep) {
    const int64_t first = range.first + done;
    for (const uint32_t offset : set.OffsetsWithin(first, std::min(kStep, range.count - done))) {
      rows.push_back(first + offset);
    }
  }
  return rows;
}

engine::FileSet DescribeTableScan(TableScan scan) {
  const delta::Definition& table = *scan.definition;
  engine::FileSet files = DescribeColumns(scan.store, table);
  AddTableMetadata(table, files);
  if (scan.number_file) {
    // Without names, they cannot clash with the table's columns or be named in a predicate.
    files.schema.insert(files.schema.end(), 2, {"", TypeId::kLong, false});
    files.columns.push_back({Kind::kConstant, {}, table.partition_columns().size() + kNumber});
    files.columns.push_back({Kind::kRowIndex});
  }
  files.estimated_rows = scan.snapshot->EstimateBytes() / kAssumedBytesPerRow;
  files.select = [scan = std::move(scan)](const Predicate& predicate, Workers& workers) {
    return Select(scan, predicate, workers);
  };
  return files;
}

}  // namespace bayou::commands
