#include "delta/conflicts.h"

#include <algorithm>

#include "base/error.h"
#include "base/json_writer.h"
#include "delta/changed_rows.h"
#include "delta/file_filter.h"
#include "delta/row_ids.h"

namespace bayou::delta {
namespace {

// Added files count: to add one again after another writer removed it would bring its rows back.
std::unordered_set<std::string> ChangedPaths(const Actions& commit) {
  std::unordered_set<std::string> paths;
  for (const RemovedFile& removed : commit.removes) {
    paths.insert(UriToPath(removed.file.path));
  }
  for (const DataFile& file : commit.adds) {
    paths.insert(UriToPath(file.path));
  }
  return paths;
}

std::string OperationOf(const Actions& commit) {
  return commit.commit_info ? commit.commit_info->operation.value_or("write") : "write";
}

bool OnlyRearranges(const Actions& commit) {
  return std::ranges::none_of(commit.adds, &DataFile::data_change) &&
         std::ranges::none_of(commit.removes, &DataFile::data_change, &RemovedFile::file);
}

}  // namespace

ConflictChecker::ConflictChecker(const TableFolder& folder, const Definition& table,
                                 const TimeZone& zone, ReadSet& reads, const Actions& ours)
    : folder_(folder),
      table_(table),
      zone_(zone),
      reads_(reads),
      ours_(ours),
      changed_paths_(ChangedPaths(ours)) {}

void ConflictChecker::Check(const Actions& winner, int64_t version,
                            const std::unordered_set<std::string>& merged) {
  const std::string culprit =
      Format("Version {} of {}, a concurrent {},", version, folder_.root(), OperationOf(winner));
  if (winner.protocol) {
    throw Conflict("DELTA_PROTOCOL_CHANGED",
                   culprit + (version == 0 ? " created the table." : " changed its protocol."));
  }
  if (winner.metadata) {
    throw Conflict("DELTA_METADATA_CHANGED", culprit + " changed its schema or its properties.");
  }
  CheckReads(winner, culprit);
  CheckChanges(winner, culprit, merged);
  CheckRevival(winner, culprit);
  CheckIdentifiers(winner, culprit);
}

void ConflictChecker::CheckReads(const Actions& winner, const std::string& culprit) {
  FileFilter filter(table_, reads_.rows, zone_);
  for (const ChangedRows& change : InsertedBy(winner)) {
    if (filter.MayMatch(change.file.partition_values, change.file.stats) && MayHaveRead(change)) {
      throw Conflict("DELTA_CONCURRENT_APPEND",
                     Format("{} added rows that this statement may have had to read, in {}.",
                            culprit, change.file.path));
    }
  }

  const bool has_read_all = reads_.rows.kind == Predicate::Kind::kTrue;
  for (const ChangedRows& change : DeletedBy(winner)) {
    const bool has_read_file = has_read_all || reads_.paths.contains(UriToPath(change.file.path));
    if (has_read_file && MayHaveRead(change)) {
      throw Conflict(
          "DELTA_CONCURRENT_DELETE_READ",
          Format("{} changed {}, which this statement read.", culprit, change.file.path));
    }
  }

  // Rows that were only moved are the same rows. We watch them in their new place.
  for (const DataFile& file : winner.adds) {
    if (!file.data_change && filter.MayMatch(file.partition_values, file.stats)) {
      reads_.paths.insert(UriToPath(file.path));
    }
  }
}

bool ConflictChecker::MayHaveRead(const ChangedRows& change) const {
  // A `remove` need not give the size or the partition values.
  const bool is_described = change.file.size > 0 && change.file.partition_values.size() >=
                                                        table_.partition_columns().size();
  if (!table_.writes_deletion_vectors() || !is_described) return true;
  try {
    return AnyRowMayMatch(folder_, table_, change, reads_.rows, zone_);
  } catch (const Error&) {
    // VACUUM may have taken the file since. If the fault is real, the next attempt meets it.
    return true;
  }
}

void ConflictChecker::CheckChanges(const Actions& winner, const std::string& culprit,
                                   const std::unordered_set<std::string>& merged) const {
  for (const std::string& path : ChangedPaths(winner)) {
    if (!changed_paths_.contains(path) || merged.contains(path)) continue;
    throw Conflict(
        "DELTA_CONCURRENT_DELETE_DELETE",
        Format("{} changed {}, which this statement changes too.", culprit, PathToUri(path)),
        OnlyRearranges(winner));
  }
}

void ConflictChecker::CheckRevival(const Actions& winner, const std::string& culprit) const {
  const std::string ours = OperationOf(ours_);
  const std::string theirs = OperationOf(winner);
  if (ours == kRestore && theirs == kVacuumStart) {
    throw Conflict("DELTA_CONCURRENT_DELETE_READ",
                   culprit + " may delete files that this statement brings back.");
  }
  if (ours == kVacuumStart && theirs == kRestore) {
    throw Conflict("DELTA_CONCURRENT_APPEND",
                   culprit + " may have brought back files that this statement deletes.");
  }
}

void ConflictChecker::CheckIdentifiers(const Actions& winner, const std::string& culprit) const {
  for (const AppTransaction& transaction : winner.transactions) {
    if (reads_.app_ids.contains(transaction.app_id)) {
      throw Conflict("DELTA_CONCURRENT_TRANSACTION",
                     Format("{} was written under the same txnAppId, {}.", culprit,
                            QuoteJson(transaction.app_id)));
    }
  }
  for (const DomainMetadata& domain : winner.domains) {
    // Row ids are assigned anew for each attempt.
    if (domain.domain == kRowTrackingDomain) continue;
    if (std::ranges::count(ours_.domains, domain.domain, &DomainMetadata::domain) > 0) {
      throw Conflict(
          "DELTA_CONCURRENT_TRANSACTION",
          Format("{} changed the metadata domain {} too.", culprit, QuoteJson(domain.domain)));
    }
  }
}

}  // namespace bayou::delta
