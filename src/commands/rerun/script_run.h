#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "bayou/script.h"
#include "commands/execute.h"
#include "commands/rerun/script_plan.h"

namespace bayou::commands {

// One run of a script under a transaction id.
class ScriptRun {
 public:
  // Finds how far earlier runs have come, and refuses to finish the work of another script.
  ScriptRun(SessionState& session, std::vector<ScriptStep> steps, Views bound, TransactionId id,
            int64_t fingerprint);

  // Whether earlier runs have left nothing to do.
  bool is_finished() const { return is_finished_; }

  // Runs one statement, or skips it. Call it for each in order. `invocation` has workers.
  Outcome Run(size_t index, const Invocation& invocation);

  // The result of a statement that was skipped.
  static Outcome Skipped();

 private:
  class Change;

  void Survey();
  Outcome RunChange(const ScriptStep& step, Invocation invocation);

  SessionState& session_;
  const std::vector<ScriptStep> steps_;
  const Views bound_;
  const TransactionId id_;
  const int64_t fingerprint_;
  // The statements before this one are known to have run.
  size_t resume_at_ = 0;
  bool is_finished_ = false;
};

}  // namespace bayou::commands
