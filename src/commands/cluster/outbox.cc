#include "commands/cluster/outbox.h"

#include <string>

namespace bayou::commands::cluster {

void Outbox::Send(int32_t task, Message message) {
  Batch body({{"", TypeId::kBinary}});
  body.columns[0].Append(Encode(std::move(message)));
  body.size = 1;
  store::SpooledBatch spooled = spool_.Put(std::move(body));
  const std::lock_guard lock(mutex_);
  waiting_.emplace_back(task, std::move(spooled));
}

std::optional<TaskMessage> Outbox::Take() {
  const std::lock_guard lock(mutex_);
  if (waiting_.empty()) return std::nullopt;
  const auto [task, body] = std::move(waiting_.front());
  waiting_.pop_front();
  return TaskMessage{task, std::string(body.Load()->columns[0].StringAt(0))};
}

void Outbox::Clear() {
  const std::lock_guard lock(mutex_);
  waiting_.clear();
}

}  // namespace bayou::commands::cluster
