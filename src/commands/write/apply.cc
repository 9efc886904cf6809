#include "commands/write/apply.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/lanes.h"
#include "commands/session/table_source.h"
#include "commands/write/fragments.h"
#include "commands/write/partitioning.h"
#include "commands/write/stored_file.h"
#include "delta/data_file.h"
#include "parquet/prefetch.h"
#include "parquet/rewrite.h"

namespace bayou::commands {
namespace {

using parquet::RowRange;

// Below this size, either way is cheap, and we do as Spark does: the file gets a deletion vector.
constexpr int64_t kMinRowsToRewrite = 1024;
constexpr int64_t kMinRowsOfLargeFile = 1 << 16;
constexpr int64_t kRowsPerDeadRowToRewrite = 8;
constexpr int64_t kRowsPerUpdateToRewrite = 16;
// A real change nearly always shows in the first rows, which cost only a page of each column.
constexpr int64_t kProbedRows = 4096;

// Making one looks at the file and starts its downloads. The work is in Run.
class FileTask {
 public:
  FileTask(ApplyPlan& plan, const FileChanges& changes, bool is_straggler)
      : plan_(plan),
        write_(plan.outputs.plan()),
        table_(*write_.table),
        changes_(changes),
        file_(write_, changes.file()),
        is_straggler_(is_straggler),
        gone_(file_.dead_rows()) {
    gone_.Add(changes.deleted());
    marks_ = PrefersMarking();
    // The change feed and row tracking report an update even if it changed no value.
    may_keep_ = changes_.deleted().empty() && !plan_.purges && !table_.has_change_feed() &&
                write_.format.tracking.empty() && IsWorthComparing();
    prefetched_ = PrefetchColumns();
  }

  TaskResult Run() {
    if (may_keep_ && !ChangesAnyValue()) return {.kept_files = 1};

    TaskResult result = marks_ ? MarkRows() : is_straggler_ ? Dissolve() : Rewrite();
    result.removed.push_back(changes_.file());
    return result;
  }

 private:
  bool PrefersMarking() const {
    const int64_t rows = file_.reader().row_count();
    const int64_t leaving = gone_.size() + changes_.updated().size();
    if (!table_.writes_deletion_vectors() || plan_.purges || leaving == rows) return false;
    return rows < kMinRowsToRewrite || (leaving <= rows / 2 && !IsColumnUpdate() && !IsWorn());
  }

  // In a cloud, a copy would go down and up again.
  bool IsLargeAndLocal() const {
    return file_.reader().row_count() >= kMinRowsOfLargeFile &&
           !parquet::IsCostlyToRead(file_.reader());
  }

  // Every reader pays for the rows that earlier statements have marked.
  bool IsWorn() const {
    return IsLargeAndLocal() &&
           file_.dead_rows().size() >= file_.reader().row_count() / kRowsPerDeadRowToRewrite;
  }

  // Moving many rows means decompressing every page of the columns that stay as they are. If the
  // updated columns are narrow and no row goes, patching them and copying the others costs less.
  bool IsColumnUpdate() const {
    const int64_t rows = file_.reader().row_count();
    if (!gone_.empty() || changes_.updated().size() < rows / kRowsPerUpdateToRewrite ||
        !IsLargeAndLocal()) {
      return false;
    }
    int64_t bytes = 0;
    for (const size_t column : plan_.updated_columns) {
      const size_t width = ValueWidth(table_.schema()[column].type);
      if (width == 0 || table_.IsPartitionColumn(column)) return false;
      bytes += rows * static_cast<int64_t>(width);
    }
    return bytes <= changes_.file().size / 4;
  }

  // Marking rows does not download the updated columns. If they are most of the file, writing the
  // rows again moves fewer bytes than learning that they are the same.
  bool IsWorthComparing() const {
    return !marks_ || !parquet::IsCostlyToRead(file_.reader()) ||
           file_.StoredSize(plan_.updated_columns) <= changes_.file().size / 2;
  }

  bool LeavesNoRow() const { return gone_.size() == file_.reader().row_count(); }

  static bool HasAny(const delta::RowSet& rows, RowRange range) {
    return rows.CountWithin(range.first, range.count) > 0;
  }

  std::vector<store::Prefetched> PrefetchColumns() const {
    const bool rewrites = !marks_ && !LeavesNoRow();
    const bool reads_all = rewrites || write_.writes_change_files;
    std::vector<size_t> columns = write_.format.stored_columns;
    if (!reads_all && !may_keep_) {
      std::erase_if(columns, [&](size_t column) { return SlotOf(column).has_value(); });
    }
    return file_.Prefetch(columns, [&](RowRange group) {
      return rewrites || HasAny(changes_.updated(), group) ||
             (reads_all && HasAny(changes_.deleted(), group));
    });
  }

  bool ChangesAnyValue() const {
    const std::vector<RowRange>& groups = file_.reader().row_groups();
    const auto first = std::ranges::find_if(
        groups, [&](RowRange group) { return HasAny(changes_.updated(), group); });
    if (first == groups.end()) return false;
    const int64_t first_row = RowsWithin(changes_.updated(), *first).front();
    if (ChangesAnyValue({first_row, kProbedRows})) return true;

    std::atomic<bool> changed = false;
    plan_.workers.ForEach(groups.size(), [&](size_t i) {
      if (!changed && ChangesAnyValue(groups[i])) changed = true;
    });
    return changed;
  }

  bool ChangesAnyValue(RowRange range) const {
    const Updates updates = changes_.LoadUpdates(range);
    const size_t count = updates.values.columns.size();
    const size_t start = plan_.telling_column;
    for (size_t step = 0; step < count; ++step) {
      const size_t i = (start + step) % count;
      const Column old = file_.ReadColumn(plan_.updated_columns[i], updates.rows);
      for (size_t row = 0; row < old.size; ++row) {
        if (Identical(old, row, updates.values.columns[i], row)) continue;
        plan_.telling_column = i;
        return true;
      }
    }
    return false;
  }

  // The whole new rows, without tracking.
  Batch CompleteRows(Updates updates) const {
    Batch rows;
    rows.size = updates.rows.size();
    rows.columns.resize(table_.schema().size());
    plan_.workers.ForEach(rows.columns.size(), [&](size_t column) {
      const std::optional<size_t> slot = SlotOf(column);
      rows.columns[column] =
          slot ? std::move(updates.values.columns[*slot]) : file_.ReadColumn(column, updates.rows);
    });
    return rows;
  }

  // Where the updates have the table's `column`.
  std::optional<size_t> SlotOf(size_t column) const {
    const auto found = std::ranges::lower_bound(plan_.updated_columns, column);
    if (found == plan_.updated_columns.end() || *found != column) return std::nullopt;
    return found - plan_.updated_columns.begin();
  }

  // Writes updated rows to new files. The caller takes them out of this one.
  void Relocate(Updates updates) const {
    if (updates.rows.empty()) return;
    std::vector<Column> tracking = file_.ReadTracking(updates.rows);
    Batch rows = CompleteRows(std::move(updates));
    if (!tracking.empty()) {
      // A NULL version stands for that of the file's commit.
      rows.columns.push_back(std::move(tracking[0]));
      rows.columns.push_back(Column::Repeat(TypeId::kLong, {}, rows.size));
    }
    Outputs::Lease(plan_.outputs).Relocate(rows);
  }

  void RecordChanges(RowRange range, const Updates& updates) const {
    if (!write_.writes_change_files) return;
    const auto record = [&](std::string_view change_type, Batch& rows) {
      Outputs::Lease(plan_.outputs).RecordChange(change_type, rows);
    };
    if (const auto deleted = RowsWithin(changes_.deleted(), range); !deleted.empty()) {
      Batch rows = file_.ReadRows(deleted);
      record("delete", rows);
    }
    if (updates.rows.empty()) return;

    Batch rows = file_.ReadRows(updates.rows);
    record("update_preimage", rows);
    for (size_t i = 0; i < plan_.updated_columns.size(); ++i) {
      rows.columns[plan_.updated_columns[i]] = updates.values.columns[i];
    }
    record("update_postimage", rows);
  }

  void RelocateUpdatedRows() {
    const std::vector<RowRange>& groups = file_.reader().row_groups();
    plan_.workers.ForEach(groups.size(), [&](size_t i) {
      Updates updates = changes_.LoadUpdates(groups[i]);
      RecordChanges(groups[i], updates);
      Relocate(std::move(updates));
      prefetched_[i].reset();
    });
    gone_.Add(changes_.updated());
  }

  TaskResult Dissolve() {
    RelocateUpdatedRows();
    return {.copied_rows = RelocateRest(file_, gone_, plan_.outputs)};
  }

  TaskResult MarkRows() {
    RelocateUpdatedRows();
    return {
        .added = {delta::WithDeletionVector(changes_.file(), plan_.outputs.vectors().Write(gone_),
                                            file_.reader().row_count())}};
  }

  // The updates that put their row into another partition.
  Updates Departures(const Updates& updates) const {
    std::vector<uint32_t> departing;
    const std::vector<size_t>& columns = table_.partition_columns();
    for (size_t i = 0; i < columns.size(); ++i) {
      const std::optional<size_t> slot = SlotOf(columns[i]);
      if (!slot || updates.rows.empty()) continue;
      const Column& values = updates.values.columns[*slot];
      const Column old = Column::Repeat(values.type, file_.partition()[i], 1);
      for (uint32_t row = 0; row < values.size; ++row) {
        const bool stays =
            IsNullPartitionValue(values, row) ? old.IsNull(0) : Identical(values, row, old, 0);
        if (!stays) departing.push_back(row);
      }
    }
    std::ranges::sort(departing);
    departing.erase(std::ranges::unique(departing).begin(), departing.end());

    Updates departures{.values = updates.values.EmptyCopy()};
    departures.values.AppendRows(updates.values, departing);
    for (const uint32_t row : departing) {
      departures.rows.push_back(updates.rows[row]);
    }
    return departures;
  }

  parquet::Edits EditsFor(RowRange range) {
    prefetched_.clear();  // The rewrite has taken over.
    Updates updates = changes_.LoadUpdates(range);
    RecordChanges(range, updates);

    parquet::Edits edits{.deleted = gone_.OffsetsWithin(range.first, range.count)};
    Updates departures = Departures(updates);
    const auto dead = std::ssize(edits.deleted);
    for (const int64_t row : departures.rows) {
      edits.deleted.push_back(row - range.first);
    }
    std::ranges::inplace_merge(edits.deleted, edits.deleted.begin() + dead);
    Relocate(std::move(departures));

    const auto updated = std::make_shared<parquet::RowList>(
        changes_.updated().OffsetsWithin(range.first, range.count));
    for (const size_t column : write_.format.stored_columns) {
      std::optional<parquet::Replacement>& replacement = edits.replacements.emplace_back();
      const std::optional<size_t> slot = SlotOf(column);
      if (slot && !updated->empty())
        replacement = {updated, std::move(updates.values.columns[*slot])};
    }
    if (!write_.format.tracking.empty()) MaterializeTracking(range, *updated, edits);
    return edits;
  }

  // Rows keep their ids and versions only if the new file spells them out.
  void MaterializeTracking(RowRange range, const parquet::RowList& updated,
                           parquet::Edits& edits) const {
    std::vector<int64_t> rows(range.count);
    std::iota(rows.begin(), rows.end(), range.first);
    std::vector<Column> tracking = file_.ReadTracking(rows);
    Column& versions = tracking[1];
    std::fill_n(versions.nulls.Extend(range.count), range.count, 0);
    for (const uint32_t row : updated) {
      versions.nulls.data()[row] = 1;
    }

    const auto all = std::make_shared<parquet::RowList>(range.count);
    std::iota(all->begin(), all->end(), 0);
    for (Column& column : tracking) {
      edits.replacements.emplace_back(parquet::Replacement{all, std::move(column)});
    }
  }

  TaskResult Rewrite() {
    if (LeavesNoRow() && !write_.writes_change_files) return {};
    const std::string path = delta::NewDataFilePath(table_, file_.partition());
    const parquet::RewriteRequest request{
        .schema = write_.format.schema,
        .edits = [&](RowRange range) { return EditsFor(range); },
        .create_file =
            [&] { return plan_.outputs.upload().Create(write_.folder.root() + "/" + path); },
        .always_write = true,
        .options = write_.format.options};
    const parquet::RewriteResult written =
        parquet::RewriteFile(file_.reader(), request, plan_.workers);
    if (written.outcome != parquet::RewriteResult::Outcome::kWritten) return {};

    return {.added = {delta::MakeDataFile(table_, path, written.file_size, file_.partition(),
                                          written.statistics)},
            .copied_rows = file_.reader().row_count() - gone_.size() - changes_.updated().size(),
            .copied_chunks = written.chunks_copied,
            .patched_chunks = written.chunks_patched,
            .encoded_chunks = written.chunks_encoded};
  }

  ApplyPlan& plan_;
  const WritePlan& write_;
  const delta::Definition& table_;
  const FileChanges& changes_;
  const StoredFile file_;
  const bool is_straggler_;
  delta::RowSet gone_;  // Deleted earlier, or now.
  bool marks_ = false;
  bool may_keep_ = false;
  std::vector<store::Prefetched> prefetched_;  // By row group.
};

// A task holds its new values as they were spooled, in order, and as Parquet's entries. Threads
// that get no file of their own join in on the pages of the others.
size_t FilesAtOnce(const ApplyPlan& plan, std::span<const FileChanges* const> files) {
  constexpr size_t kCopies = 3;
  size_t largest = 1;
  for (const FileChanges* file : files) {
    largest = std::max(largest, file->value_bytes());
  }
  return std::clamp<size_t>(plan.memory_bytes / (kCopies * largest), 1,
                            plan.workers.thread_count());
}

}  // namespace

std::vector<TaskResult> Apply(ApplyPlan& plan, std::span<const FileChanges* const> files) {
  // Only an update has new files for them to join.
  const std::set<const FileChanges*> stragglers =
      plan.updated_columns.empty() ? std::set<const FileChanges*>() : ChooseStragglers(files);
  store::ReadAhead<std::unique_ptr<FileTask>> tasks(
      plan.outputs.plan().folder.root(), files.size(), [&](size_t i) {
        return std::make_unique<FileTask>(plan, *files[i], stragglers.contains(files[i]));
      });
  std::vector<TaskResult> results(files.size());
  ForEachInLanes(plan.workers, "writing", FilesAtOnce(plan, files), files.size(),
                 [&](size_t, size_t i) { results[i] = tasks.Take(i)->Run(); });
  return results;
}

}  // namespace bayou::commands
