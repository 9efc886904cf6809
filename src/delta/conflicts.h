// Decides whether a transaction that lost the race for a version may take a later one.

#pragma once

#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>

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
  Conflict(std::string error_class, const std::string& message, bool is_with_rearrangement = false)
      : Error(std::move(error_class), message), is_with_rearrangement_(is_with_rearrangement) {}

  // Whether the winner only rearranged rows, as OPTIMIZE does.
  bool is_with_rearrangement() const { return is_with_rearrangement_; }

 private:
  bool is_with_rearrangement_;
};

// The operations in the history that must not cross: one deletes files that the other brings back.
inline constexpr std::string_view kVacuumStart = "VACUUM START";
inline constexpr std::string_view kRestore = "RESTORE";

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
  void CheckChanges(const Actions& winner, const std::string& culprit,
                    const std::unordered_set<std::string>& merged) const;
  void CheckRevival(const Actions& winner, const std::string& culprit) const;
  void CheckIdentifiers(const Actions& winner, const std::string& culprit) const;

  const TableFolder& folder_;
  const Definition& table_;
  const TimeZone& zone_;
  ReadSet& reads_;
  const Actions& ours_;
  std::unordered_set<std::string> changed_paths_;
};

}  // namespace bayou::delta
