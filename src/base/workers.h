#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <mutex>
#include <string_view>

#include "bayou/progress.h"

namespace bayou {

// The threads that one statement may use, its progress and its cancellation. Threads last only as
// long as a loop, so nothing is left to break in a forked process.
class Workers {
 public:
  explicit Workers(int thread_count = 1) : thread_count_(thread_count), idle_(thread_count - 1) {}

  int thread_count() const { return thread_count_; }

  // Calls `task` for 0 to count - 1, starting them in that order, and waits for all. Loops nest: a
  // thread that an outer loop no longer needs joins an inner one. After a task throws, no more
  // start, and the first exception is rethrown.
  void ForEach(size_t count, const std::function<void(size_t)>& task);
  // The same, and reports each finished task as progress in `stage`, which is a constant.
  void ForEach(std::string_view stage, size_t count, const std::function<void(size_t)>& task);

  void Report(const Progress& progress);
  // What was reported last.
  Progress progress() const;

  void Cancel() { cancelled_ = true; }
  bool cancelled() const { return cancelled_; }
  // Throws OPERATION_CANCELED after Cancel. ForEach calls it before every task.
  void CheckCancelled() const;

 private:
  class Loop;

  const int thread_count_;
  std::atomic<int> idle_;
  std::atomic<bool> cancelled_ = false;
  mutable std::mutex progress_mutex_;
  Progress progress_;
};

}  // namespace bayou
