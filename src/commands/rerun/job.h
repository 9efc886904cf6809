#pragma once

#include <memory>
#include <string>

#include "commands/session/context.h"
#include "delta/transaction.h"

namespace bayou::commands {

class TableWrite;

// Work that must reach a table once: a write under a transaction id, a statement of a script, or a
// micro-batch. It leaves its record in the statement's own commit.
class Job {
 public:
  virtual ~Job() = default;

  // Whether `table`, which may have no snapshot, holds the work already. What this depends on joins
  // the reads of `transaction`, so that of two racing copies one has to ask again.
  virtual bool IsDone(const OpenTable& table, delta::Transaction& transaction,
                      Context& context) = 0;

  // Adds the record to a commit that is about to be made. It may rename the `operation`.
  virtual void Record(TableWrite& write, delta::Operation& operation) = 0;
  virtual void OnCommitted() {}
};

// Commits the record of `job` and nothing else, unless `table` has it already.
void CommitRecordAlone(SessionState& session, const std::shared_ptr<Workers>& workers,
                       const ast::Name& table, Job& job, const std::string& operation);

}  // namespace bayou::commands
