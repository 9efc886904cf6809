#include "delta/change_feed.h"

#include <algorithm>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "delta/column_mapping.h"
#include "delta/properties.h"
#include "delta/schema_json.h"
#include "delta/type_widening.h"
#include "store/read_ahead.h"

namespace bayou::delta {
namespace {

using Kind = FileChange::Kind;

void CheckReadable(const Metadata& metadata, int64_t version, const Definition& reader,
                   std::string_view error_class) {
  if (metadata.partition_columns != reader.metadata().partition_columns ||
      !CanRead(reader.schema(), SchemaFromJson(metadata.schema_string))) {
    Fail(error_class,
         "After version {}, columns were renamed, dropped or replaced. Read the changes before and "
         "after that apart.",
         version);
  }
}

// Spark's MERGE can rewrite files in which it changed no row, and then writes no change file.
bool IsIdleMerge(const Actions& commit) {
  const std::optional<CommitInfo>& info = commit.commit_info;
  if (!info || info->operation != "MERGE" || !info->operation_metrics) return false;
  const auto is_zero = [&](const char* metric) {
    return std::ranges::count(*info->operation_metrics, TextMap::value_type(metric, "0")) > 0;
  };
  return is_zero("numTargetRowsInserted") && is_zero("numTargetRowsUpdated") &&
         is_zero("numTargetRowsDeleted");
}

}  // namespace

bool CanRead(const Schema& reader, const Schema& written) {
  const PhysicalNameIndex index(reader);
  return std::ranges::all_of(written, [&](const Field& field) {
    const Field* same = index.Find(field);
    if (same == nullptr || !SameName(same->name, field.name)) return false;
    if (field.type.is_nested()) {
      return field.type.id() == same->type.id() &&
             CanRead(same->type.fields(), field.type.fields());
    }
    return field.type == same->type || field.type.id() == TypeId::kVoid ||
           CanWiden(field.type, same->type);
  });
}

void CheckChangesRecorded(const Metadata& metadata, int64_t version, const std::string& root) {
  if (IsEnabled(metadata.configuration, property::kChangeDataFeed)) return;
  Fail("DELTA_MISSING_CHANGE_DATA",
       "{} recorded no changes in version {}. Start at a version from which {} has been true.",
       root, version, property::kChangeDataFeed);
}

std::vector<FileChange> ChangesOf(const Actions& commit, int64_t version, int64_t millis) {
  std::vector<FileChange> changes;
  for (const DataFile& file : commit.change_files) {
    changes.push_back({Kind::kRecorded, version, millis, {file}});
  }
  if (!changes.empty() || IsIdleMerge(commit)) return changes;

  for (const RemovedFile& removed : commit.removes) {
    if (!removed.file.data_change || removed.extended_file_metadata) continue;
    Fail("DELTA_REMOVE_FILE_CDC_MISSING_EXTENDED_METADATA",
         "Version {} removes {} without its size and partition values.", version,
         removed.file.path);
  }
  for (ChangedRows& rows : DeletedBy(commit)) {
    changes.push_back({Kind::kDeleted, version, millis, std::move(rows)});
  }
  for (ChangedRows& rows : InsertedBy(commit)) {
    changes.push_back({Kind::kInserted, version, millis, std::move(rows)});
  }
  return changes;
}

ChangeFeed ReadChangeFeed(Table& table, const History& history, int64_t first, int64_t last,
                          Workers& workers) {
  // As in Spark, the schema is the latest one, unless columns can have been renamed since.
  const bool is_mapped = history.latest().definition().column_mapping() != ColumnMapping::kNone;
  ChangeFeed feed{is_mapped ? table.At(last, workers)->shared_definition()
                            : history.latest().shared_definition()};
  const std::string& root = table.folder().root();
  const Metadata start = table.At(first, workers)->definition().metadata();
  CheckChangesRecorded(start, first, root);

  store::ReadAhead<Actions> commits(root, last + 1 - first, [&](size_t i) {
    return ReadCommit(table.folder(), first + static_cast<int64_t>(i));
  });
  for (int64_t version = first; version <= last; ++version) {
    workers.CheckCancelled();
    const Actions commit = commits.Take(version - first);
    if (commit.metadata && version > first) {
      CheckChangesRecorded(*commit.metadata, version, root);
      CheckReadable(*commit.metadata, version, *feed.table,
                    "DELTA_CHANGE_DATA_FEED_INCOMPATIBLE_SCHEMA_CHANGE");
    }
    for (FileChange& change : ChangesOf(commit, version, history.TimeOf(version))) {
      feed.changes.push_back(std::move(change));
    }
  }
  CheckReadable(start, first, *feed.table, "DELTA_CHANGE_DATA_FEED_INCOMPATIBLE_DATA_SCHEMA");
  return feed;
}

}  // namespace bayou::delta
