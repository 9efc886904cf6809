// The actions of the log, as PROTOCOL.md defines them under "Actions".

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace bayou::delta {

using Properties = std::map<std::string, std::string>;

// A JSON object whose values are text or null, in the order of the log.
using TextMap = std::vector<std::pair<std::string, std::optional<std::string>>>;

struct Protocol {
  int min_reader_version = 1;
  int min_writer_version = 2;
  std::vector<std::string> reader_features;  // Only with reader version 3.
  std::vector<std::string> writer_features;  // Only with writer version 7.

  bool operator==(const Protocol&) const = default;
};

struct Metadata {
  std::string id;
  std::optional<std::string> name;
  std::optional<std::string> description;
  std::string format = "parquet";
  TextMap format_options;
  std::string schema_string;
  std::vector<std::string> partition_columns;
  std::optional<int64_t> created_time;
  Properties configuration;

  bool operator==(const Metadata&) const = default;
};

// Where the deleted rows of a data file are listed.
struct DeletionVector {
  std::string storage_type;  // "u", "p" or "i".
  std::string path_or_inline;
  std::optional<int32_t> offset;
  int32_t size_in_bytes = 0;
  int64_t cardinality = 0;

  bool operator==(const DeletionVector&) const = default;
};

// An `add` or a `cdc` action. Its identity is its path plus its deletion vector.
// data_file.h makes and interprets these.
struct DataFile {
  std::string path;          // A URI. TableFolder::Resolve gives the path in the store.
  TextMap partition_values;  // By physical name.
  int64_t size = 0;
  int64_t modification_time = 0;
  bool data_change = true;  // False if the commit only rearranges rows.
  std::string stats;        // JSON, or empty.
  TextMap tags;
  std::optional<DeletionVector> deletion_vector;
  std::optional<int64_t> base_row_id;
  std::optional<int64_t> default_row_commit_version;
  std::optional<std::string> clustering_provider;

  bool operator==(const DataFile&) const = default;
};

// A `remove` action.
struct RemovedFile {
  DataFile file;
  int64_t deletion_timestamp = 0;
  // Whether the file's size and partition values are given.
  bool extended_file_metadata = true;
};

// A `txn` action.
struct AppTransaction {
  std::string app_id;
  int64_t version = 0;
  std::optional<int64_t> last_updated;
};

struct DomainMetadata {
  std::string domain;
  std::string configuration;
  bool removed = false;
};

// Writers may put anything here. A value of an unexpected type is kept as its JSON, or left out.
struct CommitInfo {
  std::optional<std::string> txn_id;
  std::optional<int64_t> in_commit_timestamp;
  std::optional<int64_t> timestamp;
  std::optional<std::string> user_id;
  std::optional<std::string> user_name;
  std::optional<std::string> operation;
  std::optional<TextMap> operation_parameters;
  std::optional<TextMap> job;
  std::optional<TextMap> notebook;
  std::optional<std::string> cluster_id;
  std::optional<int64_t> read_version;
  std::optional<std::string> isolation_level;
  std::optional<bool> is_blind_append;
  std::optional<TextMap> operation_metrics;
  std::optional<std::string> user_metadata;
  std::optional<TextMap> tags;
  std::optional<std::string> engine_info;
};

// The content of one file of the log.
struct Actions {
  std::optional<CommitInfo> commit_info;
  std::optional<Protocol> protocol;
  std::optional<Metadata> metadata;
  std::vector<AppTransaction> transactions;
  std::vector<DomainMetadata> domains;
  std::vector<DataFile> adds;
  std::vector<RemovedFile> removes;
  std::vector<DataFile> change_files;
  std::vector<std::string> sidecars;  // URIs. Only checkpoints have them.
};

}  // namespace bayou::delta
