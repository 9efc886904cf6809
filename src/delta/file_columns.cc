#include "delta/file_columns.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

namespace bayou::delta {
namespace {

// No real file is beyond these. What a log claims is cut to them, so that sums do not overflow.
constexpr int64_t kMaxFileSize = int64_t{1} << 46;
constexpr int64_t kMaxMillis = INT64_MAX / 1000;

enum VectorMember : uint8_t { kStorageType, kPathOrInline, kOffset, kSizeInBytes, kCardinality };

DataType FileType(const Schema& own_members) {
  const DataType vector = DataType::Struct({{"storageType", TypeId::kString},
                                            {"pathOrInlineDv", TypeId::kString},
                                            {"offset", TypeId::kInteger},
                                            {"sizeInBytes", TypeId::kInteger},
                                            {"cardinality", TypeId::kLong}});
  Schema members = {{"path", TypeId::kString},
                    {"partitionValues", TextMapType()},
                    {"size", TypeId::kLong},
                    {"dataChange", TypeId::kBoolean},
                    {"deletionVector", vector},
                    {"baseRowId", TypeId::kLong},
                    {"defaultRowCommitVersion", TypeId::kLong}};
  members.insert(members.end(), own_members.begin(), own_members.end());
  return DataType::Struct(std::move(members));
}

std::optional<int64_t> IntegerAt(const Column& column, size_t row) {
  if (column.IsNull(row)) return std::nullopt;
  return std::get<int64_t>(column.ValueAt(row));
}

std::optional<std::string> TextAt(const Column& column, size_t row) {
  if (column.IsNull(row)) return std::nullopt;
  return std::string(column.StringAt(row));
}

template <typename T>
void AppendOptional(const std::optional<T>& value, Column& column) {
  column.Append(value ? Value(*value) : Value());
}

void AppendVector(const std::optional<DeletionVector>& vector, Column& vectors) {
  if (!vector) return vectors.AppendNulls(1);
  vectors.children[kStorageType].Append(vector->storage_type);
  vectors.children[kPathOrInline].Append(vector->path_or_inline);
  AppendOptional<int64_t>(vector->offset, vectors.children[kOffset]);
  vectors.children[kSizeInBytes].Append(int64_t{vector->size_in_bytes});
  vectors.children[kCardinality].Append(vector->cardinality);
  vectors.AppendNullFlags(nullptr, 1);
}

DataFile SharedMembersAt(const Column& files, size_t row) {
  DataFile file = IdentityAt(files, row);
  ReadTextMap(files.children[kPartitionValues], row, file.partition_values);
  file.size = std::clamp<int64_t>(SizeAt(files, row), 0, kMaxFileSize);
  file.data_change = IntegerAt(files.children[kDataChange], row) != 0;
  file.base_row_id = IntegerAt(files.children[kBaseRowId], row);
  file.default_row_commit_version = IntegerAt(files.children[kDefaultRowCommitVersion], row);
  return file;
}

// A file of a snapshot belongs to no commit, so it changes no data.
void AppendSharedMembers(const DataFile& file, Column& files) {
  files.children[kPath].Append(file.path);
  AppendTextMap(file.partition_values, files.children[kPartitionValues]);
  files.children[kSize].Append(file.size);
  files.children[kDataChange].Append(int64_t{0});
  AppendVector(file.deletion_vector, files.children[kDeletionVector]);
  AppendOptional(file.base_row_id, files.children[kBaseRowId]);
  AppendOptional(file.default_row_commit_version, files.children[kDefaultRowCommitVersion]);
  files.AppendNullFlags(nullptr, 1);
}

}  // namespace

const DataType& AddType() {
  static const DataType kType = FileType({{"modificationTime", TypeId::kLong},
                                          {"tags", TextMapType()},
                                          {"clusteringProvider", TypeId::kString},
                                          {"stats", TypeId::kString}});
  return kType;
}

const DataType& RemoveType() {
  static const DataType kType =
      FileType({{"deletionTimestamp", TypeId::kLong}, {"extendedFileMetadata", TypeId::kBoolean}});
  return kType;
}

const DataType& TextMapType() {
  static const DataType kType = DataType::Map(TypeId::kString, TypeId::kString);
  return kType;
}

void ReadTextMap(const Column& maps, size_t row, TextMap& map) {
  const auto offsets = maps.offsets.As<uint32_t>();
  const Column& values = maps.children[1];
  map.resize(offsets[row + 1] - offsets[row]);
  for (size_t i = 0; i < map.size(); ++i) {
    const size_t entry = offsets[row] + i;
    map[i].first = maps.children[0].StringAt(entry);
    if (values.IsNull(entry)) {
      map[i].second.reset();
    } else {
      map[i].second = values.StringAt(entry);
    }
  }
}

void AppendTextMap(const TextMap& map, Column& maps) {
  for (const auto& [key, value] : map) {
    maps.children[0].Append(key);
    AppendOptional(value, maps.children[1]);
  }
  maps.offsets.AppendValue(CheckedOffset(maps.children[0].size));
  maps.AppendNullFlags(nullptr, 1);
}

DataFile IdentityAt(const Column& files, size_t row) {
  DataFile file{.path = std::string(PathAt(files, row))};
  const std::vector<Column>& vector = files.children[kDeletionVector].children;
  if (!vector[kStorageType].IsNull(row)) {
    file.deletion_vector = {
        .storage_type = std::string(vector[kStorageType].StringAt(row)),
        .path_or_inline = std::string(vector[kPathOrInline].StringAt(row)),
        .offset = IntegerAt(vector[kOffset], row),
        .size_in_bytes = static_cast<int32_t>(IntegerAt(vector[kSizeInBytes], row).value_or(0)),
        .cardinality = IntegerAt(vector[kCardinality], row).value_or(0)};
  }
  return file;
}

DataFile AddAt(const Column& adds, size_t row) {
  DataFile file = SharedMembersAt(adds, row);
  file.modification_time = std::clamp(IntegerAt(adds.children[kModificationTime], row).value_or(0),
                                      -kMaxMillis, kMaxMillis);
  ReadTextMap(adds.children[kTags], row, file.tags);
  file.clustering_provider = TextAt(adds.children[kClusteringProvider], row);
  file.stats = adds.children[kStats].StringAt(row);
  return file;
}

RemovedFile RemoveAt(const Column& removes, size_t row) {
  return {.file = SharedMembersAt(removes, row),
          .deletion_timestamp = IntegerAt(removes.children[kDeletionTimestamp], row).value_or(0),
          .extended_file_metadata = IntegerAt(removes.children[kExtendedFileMetadata], row) == 1};
}

void AppendAdd(const DataFile& file, Column& adds) {
  AppendSharedMembers(file, adds);
  adds.children[kModificationTime].Append(file.modification_time);
  if (file.tags.empty()) {
    adds.children[kTags].AppendNulls(1);
  } else {
    AppendTextMap(file.tags, adds.children[kTags]);
  }
  AppendOptional(file.clustering_provider, adds.children[kClusteringProvider]);
  adds.children[kStats].Append(file.stats.empty() ? Value() : Value(file.stats));
}

void AppendRemove(const RemovedFile& removed, Column& removes) {
  AppendSharedMembers(removed.file, removes);
  removes.children[kDeletionTimestamp].Append(removed.deletion_timestamp);
  removes.children[kExtendedFileMetadata].Append(int64_t{removed.extended_file_metadata});
}

}  // namespace bayou::delta
