#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/predicate.h"
#include "base/time_zone.h"
#include "base/workers.h"
#include "delta/actions.h"
#include "delta/conflicts.h"
#include "delta/definition.h"
#include "delta/snapshot.h"
#include "delta/table.h"
#include "store/object_store.h"

namespace bayou::delta {

struct Redefinition;
class Turn;

// What the history says about a commit.
struct Operation {
  std::string name;  // "WRITE", "MERGE", ...
  TextMap parameters;
  std::vector<std::pair<std::string, int64_t>> metrics;
  std::optional<std::string> user_metadata;
};

// Collects what one statement reads and changes, and commits it as one version. Transactions are
// serializable. For one thread at a time.
class Transaction {
 public:
  // With a null `snapshot` it creates the table, and Define must come first. It refuses a table
  // that we cannot write. `zone` and `workers` must outlive this object.
  Transaction(std::shared_ptr<Table> table, SnapshotPtr snapshot, const TimeZone& zone,
              Workers& workers);

  const TableFolder& folder() const { return table_->folder(); }
  const SnapshotPtr& snapshot() const { return snapshot_; }
  // What the table is after this transaction. New files are written for it. The reference lasts
  // until the next Define, Alter or Adopt.
  const Definition& definition() const { return *definition_; }

  // Says that the statement depends on the rows that meet `predicate`, and that `files` hold all
  // of those. A transaction that records no read and removes nothing is a blind append.
  void RecordRead(Predicate predicate, std::span<const DataFile> files);
  void RecordWholeTableRead();
  // Snapshot::Files, recorded as a read.
  std::vector<DataFile> ReadFiles(const Predicate& predicate);
  // Snapshot::FindTransaction, recorded as a read.
  std::optional<int64_t> ReadTransactionVersion(std::string_view app_id);

  // Define and Alter check the spec, assign column-mapping ids and physical names, take the
  // "delta.feature.*" and "delta.min*Version" properties into the protocol, and raise the protocol
  // as far as the spec needs.

  // For CREATE, and for REPLACE, where the caller removes the old files. Every column is new.
  void Define(TableSpec spec);
  // For ALTER, schema evolution and identity marks: an edited Definition::ToSpec. A field keeps its
  // metadata when it is renamed, and a new one has no column-mapping metadata. It records widened
  // types, and gives old files row ids when row tracking is turned on.
  void Alter(TableSpec spec);
  // For RESTORE and CLONE: takes on the definition of `source`, physical names included. The table
  // keeps its id, and its protocol is never lowered.
  void Adopt(const Snapshot& source);
  // Takes a feature out of the protocol. The caller has removed every trace of it.
  void DropFeature(std::string_view feature);

  // Add and Remove mark a file as changing data, unless this was called: for OPTIMIZE and the like.
  void OnlyRearrangeRows() { data_change_ = false; }
  // A new deletion vector is a Remove of the file as it was, and an Add of WithDeletionVector.
  void Add(DataFile file);
  // Fails with DELTA_CANNOT_MODIFY_APPEND_ONLY where that applies.
  void Remove(DataFile file);
  void AddChangeFile(DataFile file);
  void SetTransactionVersion(std::string app_id, int64_t version);
  void SetDomain(DomainMetadata domain);

  // After a Conflict, `turn` holds other writers back, so that a rerun of the statement wins. It
  // must outlive this object.
  void QueueWith(Turn& turn) { turn_ = &turn; }

  // Whether a commit would hold nothing but its entry in the history.
  bool empty() const;

  // Syncs `upload`, which may be null, and commits, after any concurrent commits that do not
  // conflict. Returns the new version, which Table now holds too. Call it once.
  //
  // It throws a Conflict, or DELTA_COMMIT_OUTCOME_UNKNOWN if the store cannot say what happened.
  // After any other error, nothing is committed. It calls Upload::Keep if the commit landed or may
  // have. Checksums, checkpoints and log clean-up follow the commit, and never fail it.
  SnapshotPtr Commit(const Operation& operation, store::Upload* upload);

 private:
  void Redefine(Redefinition table);
  CommitInfo Describe(const Operation& operation) const;

  std::shared_ptr<Table> table_;
  SnapshotPtr snapshot_;
  const TimeZone& zone_;
  Workers& workers_;
  Turn* turn_ = nullptr;
  std::shared_ptr<const Definition> definition_;
  ReadSet reads_;
  Actions actions_;
  bool data_change_ = true;
};

}  // namespace bayou::delta
