// File actions as the `add` and `remove` columns of a checkpoint. They stay in that form in memory,
// since most of the files of a large table are never looked at.

#pragma once

#include <cstddef>
#include <string_view>

#include "base/column.h"
#include "delta/actions.h"

namespace bayou::delta {

// The members that both types have, and then their own.
enum FileMember : uint8_t {
  kPath,
  kPartitionValues,
  kSize,
  kDataChange,
  kDeletionVector,
  kBaseRowId,
  kDefaultRowCommitVersion,

  kModificationTime = kDefaultRowCommitVersion + 1,
  kTags,
  kClusteringProvider,
  kStats,

  kDeletionTimestamp = kDefaultRowCommitVersion + 1,
  kExtendedFileMetadata,
};

const DataType& AddType();
const DataType& RemoveType();
const DataType& TextMapType();

// A row of another action is NULL, and so is its path.
inline bool HoldsFile(const Column& files, size_t row) {
  return !files.children[kPath].IsNull(row);
}
inline std::string_view PathAt(const Column& files, size_t row) {
  return files.children[kPath].StringAt(row);
}
inline int64_t SizeAt(const Column& files, size_t row) {
  const Column& sizes = files.children[kSize];
  return sizes.IsNull(row) ? 0 : sizes.values.As<int64_t>()[row];
}

// Reuses the memory of `map`.
void ReadTextMap(const Column& maps, size_t row, TextMap& map);
void AppendTextMap(const TextMap& map, Column& maps);

// Only the path and the deletion vector, of either type.
DataFile IdentityAt(const Column& files, size_t row);
DataFile AddAt(const Column& adds, size_t row);
RemovedFile RemoveAt(const Column& removes, size_t row);

void AppendAdd(const DataFile& file, Column& adds);
void AppendRemove(const RemovedFile& removed, Column& removes);

}  // namespace bayou::delta
