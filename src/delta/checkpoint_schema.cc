#include "delta/checkpoint_schema.h"

#include "delta/file_columns.h"

namespace bayou::delta {
namespace {

constexpr TypeId kString = TypeId::kString;
constexpr TypeId kLong = TypeId::kLong;

Schema MakeTableActionColumns() {
  const DataType strings = DataType::Array(kString);
  const DataType format = DataType::Struct({{"provider", kString}, {"options", TextMapType()}});
  return {
      {"protocol", DataType::Struct({{"minReaderVersion", TypeId::kInteger},
                                     {"minWriterVersion", TypeId::kInteger},
                                     {"readerFeatures", strings},
                                     {"writerFeatures", strings}})},
      {"metaData", DataType::Struct({{"id", kString},
                                     {"name", kString},
                                     {"description", kString},
                                     {"format", format},
                                     {"schemaString", kString},
                                     {"partitionColumns", strings},
                                     {"configuration", TextMapType()},
                                     {"createdTime", kLong}})},
      {"txn", DataType::Struct({{"appId", kString}, {"version", kLong}, {"lastUpdated", kLong}})},
      {"domainMetadata",
       DataType::Struct(
           {{"domain", kString}, {"configuration", kString}, {"removed", TypeId::kBoolean}})},
  };
}

}  // namespace

const Schema& TableActionColumns() {
  static const Schema kColumns = MakeTableActionColumns();
  return kColumns;
}

const Field& SidecarColumn() {
  static const Field kColumn{"sidecar", DataType::Struct({{"path", kString},
                                                          {"sizeInBytes", kLong},
                                                          {"modificationTime", kLong},
                                                          {"tags", TextMapType()}})};
  return kColumn;
}

const Field& CheckpointMetadataColumn() {
  static const Field kColumn{"checkpointMetadata",
                             DataType::Struct({{"version", kLong}, {"tags", TextMapType()}})};
  return kColumn;
}

}  // namespace bayou::delta
