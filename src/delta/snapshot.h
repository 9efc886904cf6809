#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/predicate.h"
#include "base/time_zone.h"
#include "base/workers.h"
#include "delta/actions.h"
#include "delta/definition.h"
#include "delta/table_folder.h"

namespace bayou::delta {

struct LogState;

struct FileTotals {
  // The log's sizes are untrusted, so the sums wrap instead of overflowing.
  void Add(uint64_t files, uint64_t their_bytes) {
    count += files;
    bytes += their_bytes;
  }

  int64_t count = 0;
  int64_t bytes = 0;
};

// One version of a table. Immutable, and always one that we can read.
class Snapshot {
 public:
  Snapshot(TableFolder folder, LogState state, std::shared_ptr<const Definition> definition);
  ~Snapshot();

  const TableFolder& folder() const { return folder_; }
  int64_t version() const;
  const Definition& definition() const { return *definition_; }
  const std::shared_ptr<const Definition>& shared_definition() const { return definition_; }

  // The live files, oldest first. Each call makes copies, so prefer a predicate.
  std::vector<DataFile> Files() const;
  // Those that may hold a row for which `predicate` is true, by partition values and statistics.
  // `zone` serves for partition timestamps that were written without one.
  std::vector<DataFile> Files(const Predicate& predicate, const TimeZone& zone,
                              Workers& workers) const;
  FileTotals Totals() const;
  // Nearly always Totals().bytes, at no cost.
  int64_t EstimateBytes() const;
  // Removed files that older versions may still need.
  std::vector<RemovedFile> Tombstones() const;

  // Nothing if there is none, or if delta.setTransactionRetentionDuration has expired it.
  std::optional<AppTransaction> FindTransaction(std::string_view app_id) const;
  std::optional<std::string> FindDomain(std::string_view domain) const;

  // For this layer only.
  const LogState& state() const { return *state_; }

 private:
  TableFolder folder_;
  std::unique_ptr<const LogState> state_;
  std::shared_ptr<const Definition> definition_;
};

using SnapshotPtr = std::shared_ptr<const Snapshot>;

}  // namespace bayou::delta
