#include "api/control_state.h"

namespace bayou {

void Control::State::Watch(const std::shared_ptr<Workers>& workers,
                           const std::shared_ptr<engine::Database>& database) {
  const std::lock_guard lock(mutex_);
  std::erase_if(calls_, [](const Call& call) { return call.workers.expired(); });
  calls_.push_back({workers, database});
  if (cancelled_) workers->Cancel();
}

void Control::State::Cancel() {
  const std::lock_guard lock(mutex_);
  cancelled_ = true;
  for (const Call& call : calls_) {
    if (const auto workers = call.workers.lock()) workers->Cancel();
    if (const auto database = call.database.lock()) database->InterruptCancelled();
  }
}

bool Control::State::cancelled() const {
  const std::lock_guard lock(mutex_);
  return cancelled_;
}

Progress Control::State::progress() const {
  const std::lock_guard lock(mutex_);
  const auto workers = calls_.empty() ? nullptr : calls_.back().workers.lock();
  return workers ? workers->progress() : Progress();
}

Control::Control() : state_(std::make_shared<State>()) {}

void Control::Cancel() { state_->Cancel(); }

bool Control::cancelled() const { return state_->cancelled(); }

Progress Control::progress() const { return state_->progress(); }

std::shared_ptr<Workers> StartWorkers(commands::SessionState& session, Control* control) {
  std::shared_ptr<Workers> workers = session.StartWorkers();
  if (control != nullptr) control->state().Watch(workers, session.resources().database);
  workers->CheckCancelled();
  return workers;
}

}  // namespace bayou
