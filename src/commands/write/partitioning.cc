#include "commands/write/partitioning.h"

namespace bayou::commands {
namespace {

void AppendKey(const Column& column, size_t row, std::string& key) {
  const size_t width = ValueWidth(column.type);
  std::string_view bytes;
  if (!column.IsNull(row)) {
    bytes = width == 0 ? column.StringAt(row)
                       : AsText(column.values.bytes().subspan(row * width, width));
  }
  const auto length = static_cast<uint32_t>(bytes.size());
  key.append(reinterpret_cast<const char*>(&length), sizeof(length));
  key.append(bytes);
}

}  // namespace

bool IsNullPartitionValue(const Column& column, size_t row) {
  return column.IsNull(row) || (HasOffsets(column.type) && column.StringAt(row).empty());
}

std::unordered_map<std::string, PartitionRows> GroupByPartition(const Batch& batch,
                                                                std::span<const size_t> columns) {
  std::unordered_map<std::string, PartitionRows> groups;
  std::pair<const std::string, PartitionRows>* group = nullptr;
  std::string key;
  for (size_t row = 0; row < batch.size; ++row) {
    key.clear();
    for (const size_t column : columns) {
      AppendKey(batch.columns[column], row, key);
    }
    if (group == nullptr || group->first != key) group = &*groups.try_emplace(key).first;

    PartitionRows& partition = group->second;
    for (size_t i = partition.values.size(); i < columns.size(); ++i) {
      const Column& column = batch.columns[columns[i]];
      partition.values.push_back(IsNullPartitionValue(column, row) ? Value() : column.ValueAt(row));
    }
    partition.rows.push_back(row);
  }
  return groups;
}

}  // namespace bayou::commands
