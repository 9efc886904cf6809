#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "bayou/control.h"
#include "commands/session/session_state.h"

namespace bayou {

class Control::State {
 public:
  void Watch(const std::shared_ptr<Workers>& workers,
             const std::shared_ptr<engine::Database>& database);
  void Cancel();
  bool cancelled() const;
  Progress progress() const;

 private:
  struct Call {
    std::weak_ptr<Workers> workers;
    std::weak_ptr<engine::Database> database;
  };

  mutable std::mutex mutex_;
  std::vector<Call> calls_;
  bool cancelled_ = false;
};

// Threads for one call, under `control` if there is one.
std::shared_ptr<Workers> StartWorkers(commands::SessionState& session, Control* control);

}  // namespace bayou
