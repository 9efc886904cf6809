#include "commands/write/changes.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace bayou::commands {

std::optional<int64_t> FileChanges::Claim(std::span<const int64_t> rows, Fate fate) {
  delta::RowSet added;
  added.Add(rows);
  std::optional<int64_t> repeated;
  if (const auto twin = std::ranges::adjacent_find(rows); twin != rows.end()) repeated = *twin;

  const std::lock_guard lock(mutex_);
  if (claimed_.CountWithin(rows.front(), rows.back() - rows.front() + 1) > 0) {
    const auto old =
        std::ranges::find_if(rows, [&](int64_t row) { return claimed_.Contains(row); });
    if (old != rows.end()) repeated = *old;
  }
  claimed_.Add(added);
  if (fate == Fate::kDeleted) deleted_.Add(added);
  if (fate == Fate::kUpdated) updated_.Add(added);
  return repeated;
}

void FileChanges::AddValues(std::span<const int64_t> rows, Batch values, store::Spool& spool) {
  Column& positions = values.columns.emplace_back(TypeId::kLong);
  std::ranges::copy(rows, positions.values.Extend<int64_t>(rows.size()));
  positions.AppendNullFlags(nullptr, rows.size());
  Run run{rows.front(), rows.back(), spool.Put(std::move(values))};

  const std::lock_guard lock(mutex_);
  runs_.insert(std::ranges::upper_bound(runs_, run.first_row, {}, &Run::first_row), std::move(run));
}

Updates FileChanges::LoadUpdates(parquet::RowRange range) const {
  const int64_t end = range.first + range.count;
  Batch all;
  for (const Run& run : runs_) {
    if (run.last_row < range.first || run.first_row >= end) continue;
    const std::shared_ptr<const Batch> batch = run.batch.Load();
    if (all.columns.empty()) all = batch->EmptyCopy();
    const auto rows = batch->columns.back().values.As<int64_t>();
    const size_t first = std::ranges::lower_bound(rows, range.first) - rows.begin();
    all.AppendRange(*batch, first, std::ranges::lower_bound(rows, end) - rows.begin() - first);
  }
  if (all.size == 0) return {};

  const auto rows = all.columns.back().values.As<int64_t>();
  if (!std::ranges::is_sorted(rows)) {
    std::vector<uint32_t> order(all.size);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](uint32_t i) { return rows[i]; });
    Batch sorted = all.EmptyCopy();
    sorted.AppendRows(all, order);
    all = std::move(sorted);
  }

  const auto sorted_rows = all.columns.back().values.As<int64_t>();
  Updates updates{{sorted_rows.begin(), sorted_rows.end()}};
  all.columns.pop_back();
  updates.values = std::move(all);
  return updates;
}

}  // namespace bayou::commands
