#include "commands/write/changes.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/row_list.h"

namespace bayou::commands {
namespace {

struct Slice {
  std::shared_ptr<const Batch> batch;
  ptrdiff_t first = 0;
  ptrdiff_t count = 0;
};

void Concatenate(std::span<const Slice> slices, size_t column, Column& out) {
  for (const Slice& slice : slices) {
    out.AppendRange(slice.batch->columns[column], slice.first, slice.count);
  }
}

}  // namespace

std::optional<int64_t> FileChanges::Claim(std::span<const int64_t> rows, Fate fate) {
  delta::RowSet added;
  added.Add(rows);
  std::optional<int64_t> repeated;
  if (const auto twin = std::ranges::adjacent_find(rows); twin != rows.end()) repeated = *twin;

  const std::lock_guard lock(mutex_);
  for (const delta::RowSet& claimed : claimed_) {
    if (!claimed.Intersects(added)) continue;
    repeated = *std::ranges::find_if(rows, [&](int64_t row) { return claimed.Contains(row); });
  }
  claimed_[static_cast<size_t>(fate)].Add(added);
  return repeated;
}

void FileChanges::AddValues(std::span<const int64_t> rows, Batch values, store::Spool& spool) {
  Column& positions = values.columns.emplace_back(TypeId::kLong);
  std::ranges::copy(rows, positions.values.Extend<int64_t>(rows.size()));
  positions.AppendNullFlags(nullptr, rows.size());
  const size_t bytes = values.ByteSize();
  Run run{rows.front(), rows.back(), spool.Put(std::move(values))};

  const std::lock_guard lock(mutex_);
  value_bytes_ += bytes;
  runs_.insert(std::ranges::upper_bound(runs_, run.first_row, {}, &Run::first_row), std::move(run));
}

Updates FileChanges::LoadUpdates(parquet::RowRange range) const {
  const int64_t end = range.first + range.count;
  std::vector<Slice> slices;
  Updates updates;
  for (const Run& run : runs_) {
    if (run.last_row < range.first || run.first_row >= end) continue;
    std::shared_ptr<const Batch> batch = run.batch.Load();
    const auto rows = batch->columns.back().values.As<int64_t>();
    const auto first = std::ranges::lower_bound(rows, range.first);
    const auto last = std::ranges::lower_bound(rows, end);
    updates.rows.insert(updates.rows.end(), first, last);
    slices.push_back({std::move(batch), first - rows.begin(), last - first});
  }
  if (updates.rows.empty()) return {};

  std::vector<uint32_t> order;
  if (!std::ranges::is_sorted(updates.rows)) {
    order.resize(updates.rows.size());
    std::iota(order.begin(), order.end(), 0);
    SortRows(order, updates.rows);
    const std::vector<int64_t> unsorted = updates.rows;
    std::ranges::transform(order, updates.rows.begin(), [&](uint32_t i) { return unsorted[i]; });
  }

  // One column at a time, which is put in order while it is in the cache.
  updates.values.size = updates.rows.size();
  Buffer scratch;
  for (size_t i = 0; i + 1 < slices[0].batch->columns.size(); ++i) {
    Column& values = updates.values.columns.emplace_back(slices[0].batch->columns[i].type);
    if (order.empty()) {
      Concatenate(slices, i, values);
      continue;
    }
    Column unordered(values.type);
    scratch.Clear();
    unordered.values = std::move(scratch);
    Concatenate(slices, i, unordered);
    values.AppendRows(unordered, order);
    scratch = std::move(unordered.values);
  }
  return updates;
}

}  // namespace bayou::commands
