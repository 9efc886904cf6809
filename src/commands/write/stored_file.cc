#include "commands/write/stored_file.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/error.h"
#include "base/row_list.h"
#include "commands/session/table_source.h"
#include "delta/data_file.h"
#include "delta/deletion_vector.h"
#include "engine/file_source.h"
#include "parquet/prefetch.h"

namespace bayou::commands {
namespace {

// Of the file, so several times that in memory.
constexpr int64_t kPieceBytes = 16 << 20;
constexpr int64_t kMaxPieceRows = 1 << 18;

}  // namespace

StoredFile::StoredFile(const WritePlan& plan, const delta::DataFile& action)
    : plan_(plan),
      action_(action),
      reader_(plan.folder.store().Open(plan.folder.Resolve(action.path), action.size),
              MatchingOf(*plan.table)),
      partition_(delta::PartitionOf(*plan.table, action, *plan.zone)),
      dead_rows_(delta::ReadDeletedRows(plan.folder, action)) {}

store::ReadAhead<std::unique_ptr<const StoredFile>> StoredFile::OpenEach(
    const WritePlan& plan, std::span<const delta::DataFile> actions) {
  const auto open = [&plan, actions](size_t i) {
    auto file = std::make_unique<StoredFile>(plan, actions[i]);
    if (file->reader_.row_count() > 0) {
      file->first_row_group_ = parquet::Prefetch(file->reader_, 0, plan.format.schema);
    }
    return file;
  };
  return {plan.folder.root(), actions.size(), open};
}

Schema StoredFile::StoredFields(std::span<const size_t> columns) const {
  Schema fields = plan_.format.tracking;
  for (const size_t column : columns) {
    if (!plan_.table->IsPartitionColumn(column)) {
      fields.push_back(plan_.table->physical_schema()[column]);
    }
  }
  return fields;
}

std::vector<store::Prefetched> StoredFile::Prefetch(
    std::span<const size_t> columns,
    const std::function<bool(parquet::RowRange)>& is_wanted) const {
  std::vector<store::Prefetched> prefetched(reader_.row_groups().size());
  if (!parquet::IsCostlyToRead(reader_)) return prefetched;
  const Schema fields = StoredFields(columns);
  for (size_t i = 0; i < prefetched.size(); ++i) {
    if (is_wanted(reader_.row_groups()[i])) prefetched[i] = parquet::Prefetch(reader_, i, fields);
  }
  return prefetched;
}

int64_t StoredFile::StoredSize(std::span<const size_t> columns) const {
  return parquet::StoredSize(reader_, StoredFields(columns));
}

Column StoredFile::ReadColumn(size_t column, std::span<const int64_t> rows) const {
  const Field& field = plan_.table->physical_schema()[column];
  const std::vector<size_t>& partition_columns = plan_.table->partition_columns();
  const auto found = std::ranges::find(partition_columns, column);
  if (found == partition_columns.end()) return std::move(reader_.Read({field}, rows).columns[0]);
  return Column::Repeat(field.type, partition_[found - partition_columns.begin()], rows.size());
}

Batch StoredFile::ReadRows(std::span<const int64_t> rows) const {
  Batch batch;
  batch.size = rows.size();
  for (size_t column = 0; column < plan_.table->schema().size(); ++column) {
    batch.columns.push_back(ReadColumn(column, rows));
  }
  return batch;
}

std::vector<Column> StoredFile::ReadTracking(std::span<const int64_t> rows) const {
  if (plan_.format.tracking.empty()) return {};
  if (!action_.base_row_id || !action_.default_row_commit_version) {
    Fail("DELTA_ROW_ID_MISSING", "The table tracks rows, but its log gives {} no row ids.",
         action_.path);
  }

  std::vector<Column> tracking = reader_.Read(plan_.format.tracking, rows).columns;
  engine::FillNulls(tracking[0], [&](size_t i) { return *action_.base_row_id + rows[i]; });
  engine::FillNulls(tracking[1], [&](size_t) { return *action_.default_row_commit_version; });
  return tracking;
}

void StoredFile::ForEachLivePiece(const std::function<void(std::span<const int64_t>)>& use) const {
  const int64_t row_bytes = action_.size / std::max<int64_t>(reader_.row_count(), 1) + 1;
  const int64_t piece_rows = std::clamp<int64_t>(kPieceBytes / row_bytes, 1, kMaxPieceRows);
  std::vector<int64_t> rows;
  std::vector<store::Prefetched> prefetched = parquet::Prefetch(reader_, plan_.format.schema);
  for (size_t i = 0; i < prefetched.size(); ++i) {
    const parquet::RowRange group = reader_.row_groups()[i];
    const store::Prefetched current = std::move(prefetched[i]);
    for (int64_t done = 0; done < group.count; done += piece_rows) {
      const int64_t first = group.first + done;
      const int64_t count = std::min(piece_rows, group.count - done);
      const std::vector<uint32_t> dead = dead_rows_.OffsetsWithin(first, count);
      std::vector<uint32_t> live(count - dead.size());
      ListRowsExcept(dead, live);
      rows.resize(live.size());
      std::ranges::transform(live, rows.begin(), [&](uint32_t offset) { return first + offset; });
      if (!rows.empty()) use(rows);
    }
  }
}

Batch StoredFile::ReadForRewrite(std::span<const int64_t> rows) const {
  Batch batch;
  batch.size = rows.size();
  for (const size_t column : plan_.format.stored_columns) {
    batch.columns.push_back(ReadColumn(column, rows));
  }
  std::ranges::move(ReadTracking(rows), std::back_inserter(batch.columns));
  return batch;
}

}  // namespace bayou::commands
