#include "simulation/scheduler.h"

#include <ctime>
#include <numeric>
#include <span>
#include <thread>

#include <sys/types.h>

namespace bayou::simulation {
namespace {

thread_local Scheduler* own_scheduler = nullptr;

}  // namespace

void Scheduler::Run(size_t task_count, const std::function<void(size_t)>& task) {
  unfinished_.resize(task_count);
  std::iota(unfinished_.begin(), unfinished_.end(), 0);
  wake_ = std::vector<std::condition_variable>(task_count);
  HandOver();

  std::vector<std::jthread> threads;
  for (size_t index = 0; index < task_count; ++index) {
    threads.emplace_back([this, index, &task] {
      own_scheduler = this;
      AwaitBaton(index);
      task(index);
      std::erase(unfinished_, index);
      if (!unfinished_.empty()) HandOver();
    });
  }
}

void Scheduler::MaybeSwitch() {
  if (random_() % steps_per_switch_ == 0) Switch();
}

void Scheduler::Switch() {
  const size_t self = running_;
  HandOver();
  AwaitBaton(self);
}

void Scheduler::HandOver() {
  const size_t next = unfinished_[random_() % unfinished_.size()];
  {
    const std::lock_guard lock(mutex_);
    running_ = next;
  }
  wake_[next].notify_one();
}

void Scheduler::AwaitBaton(size_t task) {
  std::unique_lock lock(mutex_);
  wake_[task].wait(lock, [&] { return running_ == task; });
}

// The linker's --wrap leads bayou's calls here.
extern "C" {

int __real_nanosleep(const timespec* duration, timespec* rest);
ssize_t __real_getrandom(void* bytes, size_t size, unsigned flags);

int __wrap_nanosleep(const timespec* duration, timespec* rest) {
  if (own_scheduler == nullptr) return __real_nanosleep(duration, rest);
  own_scheduler->Switch();
  return 0;
}

ssize_t __wrap_getrandom(void* bytes, size_t size, unsigned flags) {
  if (own_scheduler == nullptr) return __real_getrandom(bytes, size, flags);
  for (uint8_t& byte : std::span(static_cast<uint8_t*>(bytes), size)) {
    byte = own_scheduler->NextRandom();
  }
  return static_cast<ssize_t>(size);
}

}  // extern "C"

}  // namespace bayou::simulation
