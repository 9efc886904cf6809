#include "delta/data_file.h"

#include <algorithm>
#include <utility>

#include "base/calendar.h"
#include "base/error.h"
#include "base/text.h"
#include "delta/partition_values.h"
#include "delta/properties.h"
#include "delta/schema_walk.h"
#include "delta/statistics_reader.h"
#include "delta/statistics_writer.h"
#include "delta/table_folder.h"

namespace bayou::delta {
namespace {

// What file systems allow for one name, and what object stores leave for a table's part of a key.
constexpr size_t kMaxNameLength = 255;
constexpr size_t kMaxFolderLength = 700;

std::string RandomFolder() { return RandomUuid().substr(0, 2) + "/"; }

// PROTOCOL.md, "Void Type": files hold no void field, and Parquet has no group without fields.
bool HasStorableFields(const Schema& fields) {
  const auto is_void = [](const Field& field) { return field.type == TypeId::kVoid; };
  const auto is_storable = [](const Field& field) {
    if (!field.type.is_nested()) return true;
    const bool may_omit_voids = field.type.id() == TypeId::kStruct;
    return HasStorableFields(field.type.fields()) &&
           (may_omit_voids || !HoldsType(field.type.fields(), TypeId::kVoid));
  };
  return !std::ranges::all_of(fields, is_void) && std::ranges::all_of(fields, is_storable);
}

DataFile MakeFile(const Definition& table, std::string_view path, int64_t size,
                  std::span<const Value> partition) {
  DataFile file{.path = PathToUri(path), .size = size, .modification_time = NowMillis()};
  for (size_t i = 0; i < partition.size(); ++i) {
    const size_t position = table.partition_columns()[i];
    const Field& column = table.schema()[position];
    std::optional<std::string> text = SpellPartitionValue(partition[i], column);
    if (!text && !column.nullable) {
      Fail("DELTA_NOT_NULL_CONSTRAINT_VIOLATED",
           "The partition column {} is NOT NULL, and an empty partition value is stored as NULL.",
           SpellName(column.name));
    }
    file.partition_values.emplace_back(table.physical_schema()[position].name, std::move(text));
  }
  return file;
}

}  // namespace

std::string PartitionFolder(const Definition& table, std::span<const Value> partition) {
  if (IsEnabled(table.metadata().configuration, property::kRandomPrefixes)) return RandomFolder();
  if (partition.empty()) return "";
  if (table.column_mapping() != ColumnMapping::kNone) return RandomFolder();

  std::string folder;
  for (size_t i = 0; i < partition.size(); ++i) {
    const Field& column = table.schema()[table.partition_columns()[i]];
    const std::string name = SpellPartitionFolder(partition[i], column);
    folder += name + "/";
    // Readers take partition values from the log, so any folder will do.
    if (name.size() > kMaxNameLength || folder.size() > kMaxFolderLength) return RandomFolder();
  }
  return folder;
}

std::string NewDataFilePath(const Definition& table, std::span<const Value> partition) {
  if (!HasStorableFields(table.schema())) {
    Fail("DELTA_CANNOT_WRITE_EMPTY_SCHEMA",
         "The table, or a struct in it, has only fields of the type void, or an array or a map "
         "holds that type. Give such a field another type.");
  }
  return Format("{}part-{}.parquet", PartitionFolder(table, partition), RandomUuid());
}

std::string NewChangeFilePath(const Definition& table, std::span<const Value> partition) {
  return Format("_change_data/{}cdc-{}.parquet", PartitionFolder(table, partition), RandomUuid());
}

DataFile MakeDataFile(const Definition& table, std::string_view path, int64_t size,
                      std::span<const Value> partition, const FileStatistics& statistics) {
  DataFile file = MakeFile(table, path, size, partition);
  file.stats = SpellStatistics(table, statistics);
  return file;
}

DataFile MakeChangeFile(const Definition& table, std::string_view path, int64_t size,
                        std::span<const Value> partition) {
  DataFile file = MakeFile(table, path, size, partition);
  file.data_change = false;
  return file;
}

DataFile WithDeletionVector(DataFile file, DeletionVector vector, int64_t row_count) {
  file.deletion_vector = std::move(vector);
  file.stats = WidenStatistics(file.stats, row_count);
  return file;
}

std::vector<Value> PartitionOf(const Definition& table, const DataFile& file,
                               const TimeZone& zone) {
  std::vector<Value> partition;
  for (const size_t position : table.partition_columns()) {
    const Field& column = table.physical_schema()[position];
    std::optional<Value> value = FindPartitionValue(file.partition_values, column, zone);
    if (!value) {
      Fail("DELTA_PARTITION_COLUMN_CAST_FAILED",
           "The log's value of the partition column {} for {} is not of the type {}.",
           SpellName(table.schema()[position].name), file.path, column.type.ToString());
    }
    partition.push_back(*std::move(value));
  }
  return partition;
}

std::optional<int64_t> RowCount(const DataFile& file) {
  StatisticsReader reader;
  reader.Read(file.stats);
  return reader.row_count() >= 0 ? reader.row_count() : std::nullopt;
}

int64_t DeletedRowCount(const DataFile& file) {
  return file.deletion_vector ? file.deletion_vector->cardinality : 0;
}

int64_t TotalSize(std::span<const DataFile> files) {
  uint64_t bytes = 0;
  for (const DataFile& file : files) {
    bytes += file.size;
  }
  return bytes;
}

std::string IdentityOf(const DataFile& file) {
  std::string identity = UriToPath(file.path);
  if (const std::optional<DeletionVector>& vector = file.deletion_vector) {
    identity += '\0' + vector->storage_type + vector->path_or_inline;
    if (vector->offset) identity += Format("@{}", *vector->offset);
  }
  return identity;
}

}  // namespace bayou::delta
