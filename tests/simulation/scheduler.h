#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <vector>

#include "simulation/model.h"

namespace bayou::simulation {

// Runs tasks one at a time, and switches between them where a seed says. While it does, bayou's
// sleeps are switches too and its random bytes follow the seed, so a schedule can be repeated.
class Scheduler {
 public:
  Scheduler(uint64_t seed, int steps_per_switch)
      : random_(seed), steps_per_switch_(steps_per_switch) {}

  void Run(size_t task_count, const std::function<void(size_t)>& task);

  // These are for the running task.
  void MaybeSwitch();
  void Switch();
  uint64_t NextRandom() { return random_(); }

 private:
  void HandOver();
  void AwaitBaton(size_t task);

  Random random_;
  const int steps_per_switch_;
  std::vector<size_t> unfinished_;
  std::mutex mutex_;
  std::vector<std::condition_variable> wake_;
  size_t running_ = SIZE_MAX;
};

}  // namespace bayou::simulation
