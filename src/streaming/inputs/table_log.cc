#include "streaming/inputs/table_log.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "commands/inspect/change_feed.h"
#include "delta/history.h"
#include "delta/log_files.h"
#include "delta/schema_json.h"

namespace bayou::streaming {
namespace {

using Kind = delta::FileChange::Kind;

// Whether a NULL may now be where `before` has none.
bool AllowsMoreNulls(const Schema& before, const Schema& after) {
  return std::ranges::any_of(before, [&](const Field& field) {
    const std::optional<size_t> position = FindField(after, field.name);
    return position && ((after[*position].nullable && !field.nullable) ||
                        AllowsMoreNulls(field.type.fields(), after[*position].type.fields()));
  });
}

}  // namespace

TableLog::TableLog(commands::OpenTable table, TableLogRules rules)
    : table_(std::move(table)), rules_(rules) {}

VersionFiles TableLog::ReadSnapshot(const delta::Snapshot& snapshot) const {
  const int64_t version = snapshot.version();
  CheckMetadata(snapshot.definition().metadata(), version);
  int64_t millis = 0;
  if (rules_.reads_change_feed) {
    millis = TimeOf(version, delta::ReadCommitInfo(snapshot.folder(), version));
  }

  std::vector<delta::DataFile> files = snapshot.Files();
  std::ranges::sort(files, {}, [](const delta::DataFile& file) {
    return std::tie(file.modification_time, file.path);
  });
  VersionFiles all;
  for (delta::DataFile& file : files) {
    all.files.push_back({Kind::kInserted, version, millis, {std::move(file)}});
  }
  return all;
}

VersionFiles TableLog::ReadCommit(int64_t version) const {
  const delta::Actions commit = delta::ReadCommit(table_.table->folder(), version);
  if (commit.metadata) CheckMetadata(*commit.metadata, version);

  VersionFiles read{.is_idle = commit.adds.empty() && commit.removes.empty() && !commit.metadata};
  read.files = rules_.reads_change_feed
                   ? delta::ChangesOf(commit, version, TimeOf(version, commit.commit_info))
                   : AppendedBy(commit, version);
  read.may_be_split = std::ranges::all_of(
      read.files, [](const delta::FileChange& file) { return file.kind == Kind::kInserted; });
  return read;
}

std::vector<delta::FileChange> TableLog::AppendedBy(const delta::Actions& commit,
                                                    int64_t version) const {
  std::vector<delta::FileChange> added;
  for (const delta::DataFile& file : commit.adds) {
    if (file.data_change) added.push_back({Kind::kInserted, version, 0, {file}});
  }
  const auto changes_rows = [](const delta::RemovedFile& gone) { return gone.file.data_change; };
  if (std::ranges::none_of(commit.removes, changes_rows)) return added;
  if (rules_.skips_change_commits) return {};
  if (rules_.ignores_changes || (added.empty() && rules_.ignores_deletes)) return added;

  const std::string operation =
      commit.commit_info.value_or(delta::CommitInfo()).operation.value_or("a write");
  if (added.empty()) {
    Fail("DELTA_SOURCE_IGNORE_DELETE",
         "Version {} of {} ({}) deleted rows, and this stream follows only appends. Pass over such "
         "commits with the option ignoreDeletes, or follow them with readChangeFeed.",
         version, table_.place.ToString(), operation);
  }
  Fail("DELTA_SOURCE_TABLE_IGNORE_CHANGES",
       "Version {} of {} ({}) changed rows, and this stream follows only appends. Pass over such "
       "commits with the option skipChangeCommits, or follow them with readChangeFeed.",
       version, table_.place.ToString(), operation);
}

void TableLog::CheckMetadata(const delta::Metadata& metadata, int64_t version) const {
  const delta::Definition& ours = table_.definition();
  const std::string name = table_.place.ToString();
  if (rules_.reads_change_feed) delta::CheckChangesRecorded(metadata, version, name);

  const Schema theirs = delta::SchemaFromJson(metadata.schema_string);
  const bool is_partitioned_alike = metadata.partition_columns == ours.metadata().partition_columns;
  const bool is_readable = is_partitioned_alike && delta::CanRead(ours.schema(), theirs);
  if (version > table_.snapshot->version()) {
    if (is_readable && delta::CanRead(theirs, ours.schema()) &&
        !AllowsMoreNulls(ours.schema(), theirs)) {
      return;
    }
    Fail("DELTA_SCHEMA_CHANGED_WITH_VERSION",
         "Version {} of {} changed its columns from {} to {}, or its partitioning. Call readStream "
         "again and restart the stream, which goes on where it stopped.",
         version, name, DataType::Struct(ours.schema()).ToString(),
         DataType::Struct(theirs).ToString());
  }

  // Under column mapping, old files are read by physical name, whatever has been renamed.
  const bool is_mapped = ours.column_mapping() != delta::ColumnMapping::kNone;
  if (is_readable || (is_mapped && rules_.allows_renamed_or_dropped_columns)) return;
  Fail(is_mapped ? "DELTA_STREAMING_INCOMPATIBLE_SCHEMA_CHANGE_USE_SCHEMA_LOG"
                 : "DELTA_SCHEMA_CHANGED_WITH_VERSION",
       "The stream has yet to get past version {} of {}, whose columns {} have since been renamed, "
       "dropped or replaced. {}",
       version, name, DataType::Struct(theirs).ToString(),
       is_mapped ? "If the sink is ready for that, set the option allowSourceColumnRename or "
                   "allowSourceColumnDrop to always."
                 : "Start a new stream.");
}

std::shared_ptr<const engine::Source> TableLog::Open(std::vector<delta::FileChange> changes,
                                                     Context& context) const {
  const delta::SnapshotPtr& snapshot = table_.snapshot;
  if (rules_.reads_change_feed) {
    return commands::ScanChanges(table_, {snapshot->shared_definition(), std::move(changes)},
                                 context);
  }
  commands::TableScan scan = context.DescribeScan(snapshot);
  int64_t bytes = 0;
  scan.files.emplace();
  for (delta::FileChange& change : changes) {
    bytes += change.rows.file.size;
    scan.files->push_back(std::move(change.rows.file));
  }
  engine::FileSet files = commands::DescribeTableScan(std::move(scan));
  files.estimated_rows = bytes / commands::kAssumedBytesPerRow;
  return engine::MakeFileSource(std::move(files));
}

int64_t TableLog::TimeOf(int64_t version, const std::optional<delta::CommitInfo>& info) const {
  if (info && info->in_commit_timestamp) return *info->in_commit_timestamp;
  const delta::TableFolder& folder = table_.table->folder();
  const std::string path = delta::CommitPath(folder, version);
  const std::optional<store::ObjectInfo> file = folder.store().Stat(path);
  if (!file) Fail("DELTA_VERSION_NOT_FOUND", "The commit {} is not in the log.", path);
  return file->modified_millis;
}

}  // namespace bayou::streaming
