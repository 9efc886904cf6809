#include "commands/inspect/rewritten_files.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "delta/statistics_reader.h"

namespace bayou::commands {
namespace {

constexpr size_t kMostColumns = 16;

// The least or greatest value of a column, after a number that tells which.
using Bound = std::pair<size_t, Value>;

class BoundsReader {
 public:
  explicit BoundsReader(const delta::Definition& table) {
    for (size_t i = 0; i < table.schema().size() && watched_.size() < kMostColumns; ++i) {
      const Field& field = table.schema()[i];
      if (field.type.is_nested() || field.type.is_floating()) continue;  // NaN has no order.
      watched_.push_back(reader_.Watch({table.physical_schema()[i].name}, field));
    }
  }

  // None if only the file's deletion vector changed.
  std::vector<Bound> Read(const delta::ChangedRows& change) {
    std::vector<Bound> bounds;
    if (change.other) return bounds;
    reader_.Read(change.file.stats);
    for (const size_t column : watched_) {
      const ColumnRange range = reader_.RangeOf(column);
      if (range.min) bounds.emplace_back(2 * column, *range.min);
      if (range.max) bounds.emplace_back(2 * column + 1, *range.max);
    }
    return bounds;
  }

 private:
  delta::StatisticsReader reader_;
  std::vector<size_t> watched_;
};

// The file that has each bound, or nothing if several do.
using Owners = std::map<Bound, std::optional<size_t>>;

std::optional<size_t> OwnerOfMost(const std::vector<Bound>& bounds, const Owners& owners) {
  std::map<size_t, size_t> counts;
  for (const Bound& bound : bounds) {
    const auto found = owners.find(bound);
    if (found != owners.end() && found->second) ++counts[*found->second];
  }
  if (counts.empty()) return std::nullopt;
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })
      ->first;
}

// A compacted file has the bounds of some of its parts too, but is no copy of one.
bool AreAlikeInSize(const delta::DataFile& left, const delta::DataFile& right) {
  return std::min(left.size, right.size) >= std::max(left.size, right.size) / 2;
}

}  // namespace

RewrittenFiles TakeRewrittenFiles(const delta::Definition& table,
                                  std::vector<delta::ChangedRows>& deleted,
                                  std::vector<delta::ChangedRows>& inserted) {
  BoundsReader reader(table);
  Owners owners;
  for (size_t i = 0; i < deleted.size(); ++i) {
    for (Bound& bound : reader.Read(deleted[i])) {
      const auto [entry, is_new] = owners.emplace(std::move(bound), i);
      if (!is_new) entry->second.reset();
    }
  }

  RewrittenFiles rewritten;
  std::vector<bool> is_taken(deleted.size());
  for (delta::ChangedRows& change : std::exchange(inserted, {})) {
    const std::optional<size_t> original = OwnerOfMost(reader.Read(change), owners);
    if (original && !is_taken[*original] && AreAlikeInSize(deleted[*original].file, change.file)) {
      is_taken[*original] = true;
      rewritten.before.push_back(std::move(deleted[*original]));
      rewritten.after.push_back(std::move(change));
    } else {
      inserted.push_back(std::move(change));
    }
  }

  std::vector<delta::ChangedRows> all = std::exchange(deleted, {});
  for (size_t i = 0; i < all.size(); ++i) {
    if (!is_taken[i]) deleted.push_back(std::move(all[i]));
  }
  return rewritten;
}

}  // namespace bayou::commands
