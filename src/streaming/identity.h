#pragma once

#include <optional>
#include <string>

#include "bayou/script.h"
#include "streaming/input.h"
#include "streaming/options.h"

namespace bayou::streaming {

// What lets a restarted stream find its offsets.
struct Identity {
  std::string name;
  // Where foreachBatch keeps its offsets. Absent if they are not to outlast the query.
  std::optional<std::string> folder;
  std::optional<TransactionId> transaction;
};

// Takes checkpointLocation, txnAppId, txnVersion and queryName, and claims the checkpoint folder.
// `has_journal` is whether the sink is a function.
Identity TakeIdentity(Options& options, bool has_journal, Context& context);

}  // namespace bayou::streaming
