#include "delta/snapshot.h"

#include <algorithm>
#include <utility>

#include "base/calendar.h"
#include "delta/file_filter.h"
#include "delta/log_state.h"
#include "delta/properties.h"

namespace bayou::delta {

Snapshot::Snapshot(TableFolder folder, LogState state, std::shared_ptr<const Definition> definition)
    : folder_(std::move(folder)),
      state_(std::make_unique<LogState>(std::move(state))),
      definition_(std::move(definition)) {}

Snapshot::~Snapshot() = default;

int64_t Snapshot::version() const { return state_->version; }

std::vector<DataFile> Snapshot::Files() const {
  std::vector<DataFile> files;
  state_->files.VisitLive(
      [&](const Column& adds, size_t row) { files.push_back(AddAt(adds, row)); });
  return files;
}

std::vector<DataFile> Snapshot::Files(const Predicate& predicate, const TimeZone& zone,
                                      Workers& workers) const {
  if (predicate.kind == Predicate::Kind::kTrue) return Files();

  const auto choose = [&](const Column& adds, uint32_t first, uint32_t end) {
    FileFilter filter(*definition_, predicate, zone);
    TextMap partition_values;
    std::vector<uint32_t> rows;
    for (uint32_t row = first; row < end; ++row) {
      if (!HoldsFile(adds, row)) continue;
      if (filter.uses_partitions()) {
        ReadTextMap(adds.children[kPartitionValues], row, partition_values);
      }
      const std::string_view stats = adds.children[kStats].StringAt(row);
      if (filter.MayMatch(partition_values, stats)) rows.push_back(row);
    }
    return rows;
  };

  std::vector<DataFile> files;
  state_->files.VisitLive(
      choose, workers, [&](const Column& adds, size_t row) { files.push_back(AddAt(adds, row)); });
  return files;
}

FileTotals Snapshot::Totals() const {
  FileTotals totals;
  state_->files.VisitLive(
      [&](const Column& adds, size_t row) { totals.Add(1, SizeAt(adds, row)); });
  return totals;
}

int64_t Snapshot::EstimateBytes() const {
  return std::max<int64_t>(state_->files.estimated_bytes(), 0);
}

std::vector<RemovedFile> Snapshot::Tombstones() const {
  std::vector<RemovedFile> tombstones;
  state_->files.VisitTombstones(
      [&](const Column& removes, size_t row) { tombstones.push_back(RemoveAt(removes, row)); });
  return tombstones;
}

std::optional<AppTransaction> Snapshot::FindTransaction(std::string_view app_id) const {
  const auto entry = state_->transactions.find(app_id);
  if (entry == state_->transactions.end()) return std::nullopt;

  // As in Spark, one without a time expires as soon as there is a retention.
  const std::optional<int64_t> retention =
      DurationProperty(definition_->metadata().configuration, property::kTransactionRetention);
  if (retention && entry->second.last_updated <= NowMillis() - *retention) return std::nullopt;
  return entry->second;
}

std::optional<std::string> Snapshot::FindDomain(std::string_view domain) const {
  const auto entry = state_->domains.find(domain);
  if (entry == state_->domains.end()) return std::nullopt;
  return entry->second;
}

}  // namespace bayou::delta
