#include "delta/conflicts.h"

#include <algorithm>

#include "base/error.h"
#include "base/json_writer.h"
#include "delta/file_filter.h"
#include "delta/row_ids.h"

namespace bayou::delta {

ConflictChecker::ConflictChecker(const TableFolder& folder, const Definition& table,
                                 const TimeZone& zone, ReadSet& reads, const Actions& ours)
    : folder_(folder), table_(table), zone_(zone), reads_(reads), ours_(ours) {
  for (const RemovedFile& removed : ours.removes) {
    changed_paths_.insert(UriToPath(removed.file.path));
  }
  // To add a file again after another writer removed it would bring its rows back.
  for (const DataFile& file : ours.adds) {
    changed_paths_.insert(UriToPath(file.path));
  }
}

void ConflictChecker::Check(const Actions& winner, int64_t version) {
  const std::string culprit =
      Format("Version {} of {}, a concurrent {},", version, folder_.root(),
             winner.commit_info.value_or(CommitInfo()).operation.value_or("write"));
  if (winner.protocol) {
    throw Conflict("DELTA_PROTOCOL_CHANGED",
                   culprit + (version == 0 ? " created the table." : " changed its protocol."));
  }
  if (winner.metadata) {
    throw Conflict("DELTA_METADATA_CHANGED", culprit + " changed its schema or its properties.");
  }
  CheckAddedFiles(winner, culprit);
  CheckRemovedFiles(winner, culprit);
  CheckIdentifiers(winner, culprit);
}

void ConflictChecker::CheckAddedFiles(const Actions& winner, const std::string& culprit) {
  FileFilter filter(table_, reads_.rows, zone_);
  for (const DataFile& file : winner.adds) {
    if (!filter.MayMatch(file.partition_values, file.stats)) continue;
    if (file.data_change) {
      throw Conflict("DELTA_CONCURRENT_APPEND",
                     Format("{} added rows that this statement may have had to read, in {}.",
                            culprit, file.path));
    }
    // Rows that were only moved are the same rows. We watch them in their new place.
    reads_.paths.insert(UriToPath(file.path));
  }
}

void ConflictChecker::CheckRemovedFiles(const Actions& winner, const std::string& culprit) const {
  const bool has_read_all = reads_.rows.kind == Predicate::Kind::kTrue;
  for (const RemovedFile& removed : winner.removes) {
    const std::string path = UriToPath(removed.file.path);
    if (removed.file.data_change && (has_read_all || reads_.paths.contains(path))) {
      throw Conflict(
          "DELTA_CONCURRENT_DELETE_READ",
          Format("{} changed {}, which this statement read.", culprit, removed.file.path));
    }
    CheckNotChanged(removed.file, culprit);
  }
  for (const DataFile& file : winner.adds) {
    CheckNotChanged(file, culprit);
  }
}

void ConflictChecker::CheckNotChanged(const DataFile& file, const std::string& culprit) const {
  if (changed_paths_.contains(UriToPath(file.path))) {
    throw Conflict("DELTA_CONCURRENT_DELETE_DELETE",
                   Format("{} changed {}, which this statement changes too.", culprit, file.path));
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
