// DESCRIBE HISTORY and DESCRIBE DETAIL, whose columns are Spark's.

#include <algorithm>
#include <vector>

#include "commands/inspect/describe.h"
#include "delta/features.h"
#include "delta/file_columns.h"
#include "delta/history.h"
#include "store/read_ahead.h"

namespace bayou::commands {
namespace {

constexpr TypeId kString = TypeId::kString;
constexpr TypeId kLong = TypeId::kLong;

// Fills one row from left to right, nested columns included.
class RowBuilder {
 public:
  explicit RowBuilder(Rows& rows) : columns_(rows.batch.columns) { ++rows.batch.size; }

  void Add(const Value& value) { Next().Append(value); }

  template <typename T>
  void AddOptional(const std::optional<T>& value) {
    Add(value ? Value(*value) : Value());
  }

  void AddTime(std::optional<int64_t> millis) {
    int64_t micros = 0;
    Add(millis && !__builtin_mul_overflow(*millis, 1000, &micros) ? Value(micros) : Value());
  }

  void AddMap(const std::optional<delta::TextMap>& map) {
    map ? delta::AppendTextMap(*map, Next()) : Add({});
  }

  // Takes the members of a struct of strings from the entries of the same names.
  void AddStruct(const std::optional<delta::TextMap>& map) {
    if (!map) return Add({});
    Column& column = Next();
    for (size_t i = 0; i < column.children.size(); ++i) {
      const auto entry =
          std::ranges::find(*map, column.type.fields()[i].name, &delta::TextMap::value_type::first);
      column.children[i].Append(entry != map->end() && entry->second ? *entry->second : Value());
    }
    column.AppendNullFlags(nullptr, 1);
  }

  void AddList(const std::vector<std::string>& texts) {
    Column& column = Next();
    for (const std::string& text : texts) {
      column.children[0].Append(text);
    }
    column.offsets.AppendValue(CheckedOffset(column.children[0].size));
    column.AppendNullFlags(nullptr, 1);
  }

 private:
  Column& Next() { return columns_.at(position_++); }

  std::vector<Column>& columns_;
  size_t position_ = 0;
};

Schema HistoryColumns() {
  const DataType job = DataType::Struct({{"jobId", kString},
                                         {"jobName", kString},
                                         {"jobRunId", kString},
                                         {"runId", kString},
                                         {"jobOwnerId", kString},
                                         {"triggerType", kString}});
  return {{"version", kLong},
          {"timestamp", TypeId::kTimestamp},
          {"userId", kString},
          {"userName", kString},
          {"operation", kString},
          {"operationParameters", delta::TextMapType()},
          {"job", job},
          {"notebook", DataType::Struct({{"notebookId", kString}})},
          {"clusterId", kString},
          {"readVersion", kLong},
          {"isolationLevel", kString},
          {"isBlindAppend", TypeId::kBoolean},
          {"operationMetrics", delta::TextMapType()},
          {"userMetadata", kString},
          {"engineInfo", kString}};
}

void AddCommit(int64_t version, int64_t millis, const delta::CommitInfo& info, Rows& rows) {
  RowBuilder row(rows);
  row.Add(version);
  row.AddTime(millis);
  row.AddOptional(info.user_id);
  row.AddOptional(info.user_name);
  row.AddOptional(info.operation);
  row.AddMap(info.operation_parameters);
  row.AddStruct(info.job);
  row.AddStruct(info.notebook);
  row.AddOptional(info.cluster_id);
  row.AddOptional(info.read_version);
  row.AddOptional(info.isolation_level);
  row.AddOptional<int64_t>(info.is_blind_append);
  row.AddMap(info.operation_metrics);
  row.AddOptional(info.user_metadata);
  row.AddOptional(info.engine_info);
}

Schema DetailColumns() {
  const DataType strings = DataType::Array(kString);
  return {{"format", kString},
          {"id", kString},
          {"name", kString},
          {"description", kString},
          {"location", kString},
          {"createdAt", TypeId::kTimestamp},
          {"lastModified", TypeId::kTimestamp},
          {"partitionColumns", strings},
          {"clusteringColumns", strings},
          {"numFiles", kLong},
          {"sizeInBytes", kLong},
          {"properties", delta::TextMapType()},
          {"minReaderVersion", TypeId::kInteger},
          {"minWriterVersion", TypeId::kInteger},
          {"tableFeatures", strings}};
}

}  // namespace

Rows DescribeHistory(const OpenTable& table, std::optional<int64_t> limit, Workers& workers) {
  const delta::History history(table.snapshot);
  const int64_t last = history.last_version();
  const int64_t available = last + 1 - history.first_commit();

  std::vector<delta::CommitInfo> infos(
      std::clamp<int64_t>(limit.value_or(available), 0, available));
  store::ForEachRequest(table.place.root, workers, infos.size(), [&](size_t i) {
    infos[i] = delta::ReadCommitInfo(table.snapshot->folder(), last - i);
  });

  Rows rows(HistoryColumns());
  for (size_t i = 0; i < infos.size(); ++i) {
    AddCommit(last - i, history.TimeOf(last - i), infos[i], rows);
  }
  return rows;
}

Rows DescribeDetail(const OpenTable& table) {
  const delta::Definition& definition = table.definition();
  const delta::Metadata& metadata = definition.metadata();
  const delta::FileTotals totals = table.snapshot->Totals();
  const delta::FeatureSet features = delta::FeaturesOf(definition.protocol());
  const delta::History history(table.snapshot);
  const int64_t version = history.last_version();
  std::vector<std::string> clustering(definition.clustering_columns().size());
  std::ranges::transform(definition.clustering_columns(), clustering.begin(), SpellDotted);

  Rows rows(DetailColumns());
  RowBuilder row(rows);
  row.Add("delta");
  row.Add(metadata.id);
  row.AddOptional(table.place.entry.empty() ? metadata.name : table.place.ToString());
  row.AddOptional(metadata.description);
  row.Add(SpellLocation(table.place.root));
  row.AddTime(metadata.created_time);
  row.AddTime(history.first_commit() <= version ? std::optional(history.TimeOf(version))
                                                : std::nullopt);
  row.AddList(metadata.partition_columns);
  row.AddList(clustering);
  row.Add(totals.count);
  row.Add(totals.bytes);
  row.AddMap(delta::TextMap(metadata.configuration.begin(), metadata.configuration.end()));
  row.Add(int64_t{definition.protocol().min_reader_version});
  row.Add(int64_t{definition.protocol().min_writer_version});
  row.AddList({features.begin(), features.end()});
  return rows;
}

}  // namespace bayou::commands
