#pragma once

#include <memory>

#include "base/time_zone.h"
#include "base/workers.h"
#include "delta/actions.h"
#include "delta/conflicts.h"
#include "delta/definition.h"
#include "delta/log_state.h"
#include "delta/snapshot.h"
#include "delta/turn.h"

namespace bayou::delta {

// Races for the next free version, on behalf of one transaction.
class Committer {
 public:
  // `read` is the snapshot that the transaction saw, or null, and `table` what it leaves.
  Committer(const TableFolder& folder, SnapshotPtr read, const Definition& table,
            const TimeZone& zone, Turn& turn, Workers& workers);

  // Throws what Transaction::Commit does.
  SnapshotPtr Commit(Actions& actions, ReadSet& reads, store::Upload* upload);

 private:
  void GiveWay(const Actions& actions) const;
  // Null if another writer has the next version.
  SnapshotPtr TryNextVersion(const Actions& actions) const;
  // `actions`, with everything filled in that depends on the version before.
  Actions Complete(Actions actions) const;
  void StampTime(Actions& actions) const;
  void CheckSameTable() const;
  void CatchUp(Actions& actions, ReadSet& reads, store::Upload* upload);

  const TableFolder& folder_;
  const SnapshotPtr read_;
  const Definition& table_;
  const TimeZone& zone_;
  Turn& turn_;
  Workers& workers_;
  LogState latest_;
};

}  // namespace bayou::delta
