// Decides whether a transaction that lost the race for a version may take a later one.

#pragma once

#include <set>
#include <string>
#include <unordered_set>

#include "base/predicate.h"
#include "base/time_zone.h"
#include "bayou/error.h"
#include "delta/actions.h"
#include "delta/definition.h"
#include "delta/table_folder.h"

namespace bayou::delta {

struct ChangedRows;

// A concurrent commit changed what a transaction relied on. Nothing was committed, and the
// statement may be run again on a new snapshot. The class is Delta's: DELTA_CONCURRENT_APPEND,
// DELTA_CONCURRENT_DELETE_READ, DELTA_CONCURRENT_DELETE_DELETE, DELTA_CONCURRENT_TRANSACTION,
// DELTA_METADATA_CHANGED or DELTA_PROTOCOL_CHANGED.
class Conflict : public Error {
 public:
  using Error::Error;
};

// What a transaction has seen of the table.
struct ReadSet {
  Predicate rows{.kind = Predicate::Kind::kOr};  // kTrue for the whole table.
  std::unordered_set<std::string> paths;         // Decoded.
  std::set<std::string> app_ids;
};

// Checks one transaction against the commits that came before it, in their order. It goes by files,
// and in a table with deletion vectors by rows.
class ConflictChecker {
 public:
  // `table` is what the transaction read, and `ours` what it commits. All must outlive this object.
  ConflictChecker(const TableFolder& folder, const Definition& table, const TimeZone& zone,
                  ReadSet& reads, const Actions& ours);

  // Throws a Conflict unless ours may follow `winner`, as if it had run after it. `merged` is what
  // VectorMerger::Merge returned.
  void Check(const Actions& winner, int64_t version, const std::unordered_set<std::string>& merged);

 private:
  void CheckReads(const Actions& winner, const std::string& culprit);
  bool MayHaveRead(const ChangedRows& change) const;
  void CheckIdentifiers(const Actions& winner, const std::string& culprit) const;

  const TableFolder& folder_;
  const Definition& table_;
  const TimeZone& zone_;
  ReadSet& reads_;
  const Actions& ours_;
  std::unordered_set<std::string> changed_paths_;
};

}  // namespace bayou::delta
