// Fairness among bayou's writers of one table, in any process and on any store.
//
// A statement that has lost a race leaves a ticket in the table's QueueFolder, and others
// delay their commits until it is gone. Tickets are served oldest first. They are only advice: no
// result depends on them, other engines ignore them, and a failure to write or list one is ignored.

#pragma once

#include <cstdint>
#include <memory>

#include "base/workers.h"
#include "delta/table_folder.h"

namespace bayou::delta {

// What a ticket holds back.
enum class Hold : uint8_t {
  kChanges,   // Every commit but a blind append.
  kAll,       // Every commit.
  kRestores,  // Only RESTORE, while VACUUM deletes files that it might bring back.
};

// One statement's place in the queue. For one thread at a time.
class Turn {
 public:
  Turn();
  ~Turn();

  // Joins the queue. One that is in it keeps its place, and may go from kChanges to kAll.
  void Take(const TableFolder& folder, Hold hold);
  void Release();

  // These return once the tickets that are now ahead have gone, or their owners have died.
  void AwaitCommit(const TableFolder& folder, bool is_blind_append, Workers& workers) const;
  void AwaitRerun(Workers& workers) const;
  static void AwaitRestore(const TableFolder& folder, Workers& workers);

 private:
  class Ticket;
  std::unique_ptr<Ticket> ticket_;
};

}  // namespace bayou::delta
