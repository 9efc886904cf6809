#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "bayou/cluster.h"
#include "commands/cluster/messages.h"
#include "store/spool.h"

namespace bayou::commands::cluster {

// The messages of a task, which wait in the spool until it has ended. Thread-safe.
class Outbox {
 public:
  explicit Outbox(store::Spool& spool) : spool_(spool) {}

  void Send(int32_t task, Message message);
  // Nothing after the last.
  std::optional<TaskMessage> Take();
  void Clear();

 private:
  store::Spool& spool_;
  std::mutex mutex_;
  std::deque<std::pair<int32_t, store::SpooledBatch>> waiting_;
};

}  // namespace bayou::commands::cluster
