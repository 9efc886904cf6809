#include "delta/actions_json.h"

namespace bayou::delta {
namespace {

void Write(const std::string& text, JsonWriter& writer) { writer.String(text); }
void Write(int64_t number, JsonWriter& writer) { writer.Integer(number); }
void Write(int32_t number, JsonWriter& writer) { writer.Integer(number); }
void Write(bool truth, JsonWriter& writer) { writer.Boolean(truth); }

void Write(const std::vector<std::string>& texts, JsonWriter& writer) {
  writer.BeginArray();
  for (const std::string& text : texts) {
    writer.String(text);
  }
  writer.EndArray();
}

void Write(const TextMap& map, JsonWriter& writer) {
  writer.BeginObject();
  for (const auto& [key, value] : map) {
    writer.Key(key).Raw(value ? QuoteJson(*value) : "null");
  }
  writer.EndObject();
}

void Write(const DeletionVector& vector, JsonWriter& writer);

// Writes one JSON object, from its construction to its end.
class Object {
 public:
  explicit Object(JsonWriter& writer) : writer_(writer.BeginObject()) {}

  template <typename T>
  Object& Add(std::string_view key, const T& value) {
    Write(value, writer_.Key(key));
    return *this;
  }

  template <typename T>
  Object& Add(std::string_view key, const std::optional<T>& value) {
    return value ? Add(key, *value) : *this;
  }

  template <typename T>
  Object& AddIf(bool condition, std::string_view key, const T& value) {
    return condition ? Add(key, value) : *this;
  }

  void End() { writer_.EndObject(); }

 private:
  JsonWriter& writer_;
};

void Write(const DeletionVector& vector, JsonWriter& writer) {
  Object(writer)
      .Add("storageType", vector.storage_type)
      .Add("pathOrInlineDv", vector.path_or_inline)
      .Add("offset", vector.offset)
      .Add("sizeInBytes", vector.size_in_bytes)
      .Add("cardinality", vector.cardinality)
      .End();
}

// The fields that all file actions share.
Object BeginFile(const DataFile& file, JsonWriter& writer) {
  return Object(writer)
      .Add("path", file.path)
      .Add("partitionValues", file.partition_values)
      .Add("size", file.size)
      .Add("dataChange", file.data_change)
      .AddIf(!file.stats.empty(), "stats", file.stats)
      .AddIf(!file.tags.empty(), "tags", file.tags)
      .Add("deletionVector", file.deletion_vector)
      .Add("baseRowId", file.base_row_id)
      .Add("defaultRowCommitVersion", file.default_row_commit_version);
}

void WriteAdd(const DataFile& file, JsonWriter& writer) {
  BeginFile(file, writer)
      .Add("modificationTime", file.modification_time)
      .Add("clusteringProvider", file.clustering_provider)
      .End();
}

void WriteRemove(const RemovedFile& removed, JsonWriter& writer) {
  BeginFile(removed.file, writer)
      .Add("deletionTimestamp", removed.deletion_timestamp)
      .Add("extendedFileMetadata", removed.extended_file_metadata)
      .End();
}

void WriteChangeFile(const DataFile& file, JsonWriter& writer) { BeginFile(file, writer).End(); }

void WriteTransaction(const AppTransaction& transaction, JsonWriter& writer) {
  Object(writer)
      .Add("appId", transaction.app_id)
      .Add("version", transaction.version)
      .Add("lastUpdated", transaction.last_updated)
      .End();
}

void WriteDomain(const DomainMetadata& domain, JsonWriter& writer) {
  Object(writer)
      .Add("domain", domain.domain)
      .Add("configuration", domain.configuration)
      .Add("removed", domain.removed)
      .End();
}

void WriteCommitInfo(const CommitInfo& info, JsonWriter& writer) {
  Object(writer)
      .Add("inCommitTimestamp", info.in_commit_timestamp)
      .Add("timestamp", info.timestamp)
      .Add("txnId", info.txn_id)
      .Add("operation", info.operation)
      .Add("operationParameters", info.operation_parameters)
      .Add("readVersion", info.read_version)
      .Add("isolationLevel", info.isolation_level)
      .Add("isBlindAppend", info.is_blind_append)
      .Add("operationMetrics", info.operation_metrics)
      .Add("userMetadata", info.user_metadata)
      .Add("tags", info.tags)
      .Add("engineInfo", info.engine_info)
      .End();
}

template <typename Action>
void AppendLine(std::string_view kind, const Action& action,
                void (*write)(const Action&, JsonWriter&), std::string& lines) {
  JsonWriter writer;
  write(action, writer.BeginObject().Key(kind));
  lines += writer.EndObject().Finish();
  lines += '\n';
}

}  // namespace

std::string SpellActions(const Actions& actions) {
  std::string lines;
  if (actions.commit_info) AppendLine("commitInfo", *actions.commit_info, WriteCommitInfo, lines);
  if (actions.protocol) AppendLine("protocol", *actions.protocol, WriteProtocol, lines);
  if (actions.metadata) AppendLine("metaData", *actions.metadata, WriteMetadata, lines);
  for (const AppTransaction& transaction : actions.transactions) {
    AppendLine("txn", transaction, WriteTransaction, lines);
  }
  for (const DomainMetadata& domain : actions.domains) {
    AppendLine("domainMetadata", domain, WriteDomain, lines);
  }
  for (const RemovedFile& removed : actions.removes) {
    AppendLine("remove", removed, WriteRemove, lines);
  }
  for (const DataFile& file : actions.adds) {
    AppendLine("add", file, WriteAdd, lines);
  }
  for (const DataFile& file : actions.change_files) {
    AppendLine("cdc", file, WriteChangeFile, lines);
  }
  return lines;
}

void WriteProtocol(const Protocol& protocol, JsonWriter& writer) {
  Object(writer)
      .Add("minReaderVersion", protocol.min_reader_version)
      .Add("minWriterVersion", protocol.min_writer_version)
      .AddIf(protocol.min_reader_version >= 3, "readerFeatures", protocol.reader_features)
      .AddIf(protocol.min_writer_version >= 7, "writerFeatures", protocol.writer_features)
      .End();
}

void WriteMetadata(const Metadata& metadata, JsonWriter& writer) {
  Object object(writer);
  object.Add("id", metadata.id).Add("name", metadata.name).Add("description", metadata.description);
  Object(writer.Key("format"))
      .Add("provider", metadata.format)
      .Add("options", metadata.format_options)
      .End();
  object.Add("schemaString", metadata.schema_string)
      .Add("partitionColumns", metadata.partition_columns)
      .Add("configuration", TextMap(metadata.configuration.begin(), metadata.configuration.end()))
      .Add("createdTime", metadata.created_time)
      .End();
}

}  // namespace bayou::delta
