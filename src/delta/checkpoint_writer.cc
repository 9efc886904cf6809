#include "delta/checkpoint_writer.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/calendar.h"
#include "base/error.h"
#include "base/text.h"
#include "delta/actions_json.h"
#include "delta/checkpoint_schema.h"
#include "delta/column_json.h"
#include "delta/features.h"
#include "delta/log_files.h"
#include "delta/log_state.h"
#include "delta/parsed_columns.h"
#include "delta/properties.h"
#include "delta/reserved_transactions.h"
#include "parquet/file_writer.h"

namespace bayou::delta {
namespace {

// We read 100 commits in a millisecond, and a checkpoint would slow small writes. Other engines
// take longer, so large writes keep to Spark's interval.
constexpr int64_t kDefaultInterval = 100;
constexpr int64_t kSparkInterval = 10;
constexpr int64_t kLargeWriteBytes = 64 << 20;

enum CheckpointColumn : uint8_t { kAdd, kRemove };

class MemoryFile final : public store::OutputFile {
 public:
  int64_t size() const override { return bytes_.size(); }
  void Append(Bytes bytes) override { bytes_.Append(bytes); }
  void AppendFrom(const store::InputFile& source, int64_t offset, int64_t length) override {
    source.ReadAt(offset, {bytes_.Extend(length), static_cast<size_t>(length)});
  }
  void Close() override {}

  Bytes bytes() const { return bytes_.bytes(); }

 private:
  Buffer bytes_;
};

bool WantsV2(const Definition& table) {
  return Supports(table.protocol(), feature::kV2Checkpoint) &&
         SameName(table.Property(property::kCheckpointPolicy).value_or(""), "v2");
}

Schema CheckpointSchema(const Definition& table) {
  Schema schema = {{"add", ToCheckpointAdds(table, Column(AddType())).type},
                   {"remove", RemoveType()}};
  schema.insert(schema.end(), TableActionColumns().begin(), TableActionColumns().end());
  if (WantsV2(table)) {
    schema.push_back(CheckpointMetadataColumn());
    schema.push_back(SidecarColumn());
  }
  return schema;
}

Batch TableActionRows(const Snapshot& snapshot, const Schema& schema) {
  const LogState& state = snapshot.state();
  Actions actions{.protocol = *state.protocol, .metadata = *state.metadata};
  for (const auto& [app_id, transaction] : state.transactions) {
    if (IsReservedAppId(app_id) || snapshot.FindTransaction(app_id)) {
      actions.transactions.push_back(transaction);
    }
  }
  for (const auto& [domain, configuration] : state.domains) {
    actions.domains.push_back({domain, configuration});
  }
  std::string lines = SpellActions(actions);
  if (WantsV2(snapshot.definition())) {
    lines += Format("{{\"checkpointMetadata\":{{\"version\":{}}}}}\n", state.version);
  }

  Batch rows(schema);
  JsonParser parser;
  for (std::string_view rest = lines; !rest.empty(); rest.remove_prefix(rest.find('\n') + 1)) {
    const Json& line = parser.Parse(rest.substr(0, rest.find('\n')));
    for (size_t i = 0; i < schema.size(); ++i) {
      AppendRow(line[schema[i].name], rows.columns[i]);
    }
    ++rows.size;
  }
  return rows;
}

// Rows that hold only the action at `position`.
Batch FileRows(const Schema& schema, CheckpointColumn position, Column files) {
  Batch rows(schema);
  rows.size = files.size;
  for (size_t i = 0; i < schema.size(); ++i) {
    if (i != position) rows.columns[i].AppendNulls(rows.size);
  }
  rows.columns[position] = std::move(files);
  return rows;
}

}  // namespace

bool IsCheckpointDue(const Snapshot& snapshot, std::span<const DataFile> added) {
  int64_t written_bytes = 0;
  for (const DataFile& file : added) {
    if (!file.deletion_vector) written_bytes += file.size;
  }
  const Properties& properties = snapshot.definition().metadata().configuration;
  const int64_t interval =
      IntegerProperty(properties, property::kCheckpointInterval)
          .value_or(written_bytes >= kLargeWriteBytes ? kSparkInterval : kDefaultInterval);
  if (snapshot.state().files.HasHeavyCommits()) return true;
  return snapshot.version() > 0 && snapshot.version() % std::max<int64_t>(interval, 1) == 0;
}

SnapshotPtr WriteCheckpoint(const Snapshot& snapshot, Workers& workers) {
  const Definition& table = snapshot.definition();
  const Schema schema = CheckpointSchema(table);
  std::vector<FileBlock> blocks = snapshot.state().files.Reconcile(
      NowMillis() - FileRetentionMillis(table.metadata().configuration));

  // The table's own actions get a row group to themselves, for readers that want only those.
  std::vector<parquet::EncodedRowGroup> groups(1 + blocks.size());
  workers.ForEach(groups.size(), [&](size_t i) {
    parquet::RowGroupEncoder encoder(schema);
    if (i == 0) {
      encoder.Append(TableActionRows(snapshot, schema));
    } else {
      encoder.Append(FileRows(schema, kAdd, ToCheckpointAdds(table, blocks[i - 1].adds)));
      encoder.Append(FileRows(schema, kRemove, blocks[i - 1].removes));
    }
    groups[i] = encoder.Finish();
  });

  MemoryFile file;
  parquet::FileWriter writer(file, schema);
  for (parquet::EncodedRowGroup& group : groups) {
    writer.Append(std::move(group));
  }
  const int64_t action_count = writer.Finish().row_count;

  const TableFolder& folder = snapshot.folder();
  const std::string path = ClassicCheckpointPath(folder, snapshot.version());
  if (folder.store().PutIfAbsent(path, file.bytes()) == store::PutOutcome::kCreated) {
    const std::string hint = Format("{{\"version\":{},\"size\":{},\"sizeInBytes\":{}}}\n",
                                    snapshot.version(), action_count, file.size());
    folder.store().Put(LastCheckpointPath(folder), AsBytes(hint));
  }

  LogState state = snapshot.state();
  state.files = FileSet(std::move(blocks));
  return std::make_shared<Snapshot>(folder, std::move(state), snapshot.shared_definition());
}

}  // namespace bayou::delta
