#include <algorithm>

#include "base/error.h"
#include "base/number_text.h"
#include "delta/actions_json.h"
#include "delta/json.h"

namespace bayou::delta {
namespace {

// A string as itself, and anything else as JSON.
std::optional<std::string> AsText(const Json& json) {
  if (json.is_null()) return std::nullopt;
  return json.kind() == Json::Kind::kString ? json.String() : json.ToJson();
}

std::optional<TextMap> IfTextMap(const Json& json) {
  if (json.kind() != Json::Kind::kObject) return std::nullopt;
  TextMap map;
  for (const Json& member : json) {
    map.emplace_back(member.key(), AsText(member));
  }
  return map;
}

TextMap ReadTextMap(const Json& json) { return IfTextMap(json).value_or(TextMap()); }

std::vector<std::string> ReadStrings(const Json& json) {
  std::vector<std::string> strings;
  for (const Json& element : json) {
    strings.push_back(element.String());
  }
  return strings;
}

int32_t ReadInt32(const Json& json) {
  const int64_t number = json.Integer();
  if (number != static_cast<int32_t>(number)) {
    Fail("MALFORMED_JSON", "Its {} does not fit in 32 bits.", QuoteJson(json.key()));
  }
  return number;
}

Protocol ReadProtocol(const Json& json) {
  return {.min_reader_version = ReadInt32(json["minReaderVersion"]),
          .min_writer_version = ReadInt32(json["minWriterVersion"]),
          .reader_features = ReadStrings(json["readerFeatures"]),
          .writer_features = ReadStrings(json["writerFeatures"])};
}

Metadata ReadMetadata(const Json& json) {
  Metadata metadata{.id = json["id"].OptionalString().value_or(""),
                    .name = json["name"].OptionalString(),
                    .description = json["description"].OptionalString(),
                    .format = json["format"]["provider"].OptionalString().value_or("parquet"),
                    .format_options = ReadTextMap(json["format"]["options"]),
                    .schema_string = json["schemaString"].OptionalString().value_or(""),
                    .partition_columns = ReadStrings(json["partitionColumns"]),
                    .created_time = json["createdTime"].IfInteger()};
  for (auto& [key, value] : ReadTextMap(json["configuration"])) {
    if (value) metadata.configuration[key] = *std::move(value);
  }
  return metadata;
}

std::optional<DeletionVector> ReadDeletionVector(const Json& json) {
  if (json.is_null()) return std::nullopt;
  const Json& offset = json["offset"];
  return DeletionVector{
      .storage_type = json["storageType"].String(),
      .path_or_inline = json["pathOrInlineDv"].String(),
      .offset = offset.is_null() ? std::nullopt : std::optional(ReadInt32(offset)),
      .size_in_bytes = ReadInt32(json["sizeInBytes"]),
      .cardinality = json["cardinality"].Integer()};
}

DataFile ReadFile(const Json& json) {
  return {.path = json["path"].String(),
          .partition_values = ReadTextMap(json["partitionValues"]),
          .size = json["size"].OptionalInteger().value_or(0),
          .modification_time = json["modificationTime"].IfInteger().value_or(0),
          .data_change = json["dataChange"].IfBoolean().value_or(true),
          .stats = AsText(json["stats"]).value_or(""),
          .tags = ReadTextMap(json["tags"]),
          .deletion_vector = ReadDeletionVector(json["deletionVector"]),
          .base_row_id = json["baseRowId"].OptionalInteger(),
          .default_row_commit_version = json["defaultRowCommitVersion"].OptionalInteger(),
          .clustering_provider = json["clusteringProvider"].OptionalString()};
}

RemovedFile ReadRemovedFile(const Json& json) {
  return {.file = ReadFile(json),
          .deletion_timestamp = json["deletionTimestamp"].IfInteger().value_or(0),
          .extended_file_metadata = !json["partitionValues"].is_null() && !json["size"].is_null()};
}

CommitInfo ReadCommitInfo(const Json& json) {
  return {.txn_id = AsText(json["txnId"]),
          .in_commit_timestamp = json["inCommitTimestamp"].IfInteger(),
          .timestamp = json["timestamp"].IfInteger(),
          .user_id = AsText(json["userId"]),
          .user_name = AsText(json["userName"]),
          .operation = AsText(json["operation"]),
          .operation_parameters = IfTextMap(json["operationParameters"]),
          .job = IfTextMap(json["job"]),
          .notebook = IfTextMap(json["notebook"]),
          .cluster_id = AsText(json["clusterId"]),
          .read_version = json["readVersion"].IfInteger(),
          .isolation_level = AsText(json["isolationLevel"]),
          .is_blind_append = json["isBlindAppend"].IfBoolean(),
          .operation_metrics = IfTextMap(json["operationMetrics"]),
          .user_metadata = AsText(json["userMetadata"]),
          .tags = IfTextMap(json["tags"]),
          .engine_info = AsText(json["engineInfo"])};
}

void ReadAction(const Json& json, Actions& actions) {
  const std::string_view kind = json.key();
  if (kind == "add") {
    actions.adds.push_back(ReadFile(json));
  } else if (kind == "remove") {
    actions.removes.push_back(ReadRemovedFile(json));
  } else if (kind == "cdc") {
    actions.change_files.push_back(ReadFile(json));
  } else if (kind == "commitInfo") {
    actions.commit_info = ReadCommitInfo(json);
  } else if (kind == "protocol") {
    actions.protocol = ReadProtocol(json);
  } else if (kind == "metaData") {
    actions.metadata = ReadMetadata(json);
  } else if (kind == "txn") {
    actions.transactions.push_back({.app_id = json["appId"].String(),
                                    .version = json["version"].Integer(),
                                    .last_updated = json["lastUpdated"].IfInteger()});
  } else if (kind == "domainMetadata") {
    actions.domains.push_back({.domain = json["domain"].String(),
                               .configuration = AsText(json["configuration"]).value_or(""),
                               .removed = json["removed"].IfBoolean().value_or(false)});
  } else if (kind == "sidecar") {
    actions.sidecars.push_back(json["path"].String());
  }
}

void ReadLine(const Json& line, Actions& actions) {
  if (line.kind() != Json::Kind::kObject) Fail("MALFORMED_JSON", "It is not an action.");
  for (const Json& action : line) {
    if (!action.is_null()) ReadAction(action, actions);
  }
}

}  // namespace

Actions ParseActions(std::string_view lines, const std::string& path) {
  if (TrimBlanks(lines).empty()) Fail("DELTA_LOG_FILE_DAMAGED", "{} is empty.", path);

  Actions actions;
  JsonParser parser;
  for (int64_t number = 1; !lines.empty(); ++number) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(std::min(line.size() + 1, lines.size()));
    if (TrimBlanks(line).empty()) continue;
    try {
      ReadLine(parser.Parse(line), actions);
    } catch (const Error& error) {
      Fail("DELTA_LOG_FILE_DAMAGED", "Line {} of {} is damaged. {}", number, path, error.message());
    }
  }
  return actions;
}

}  // namespace bayou::delta
