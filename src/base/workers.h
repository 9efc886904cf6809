#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

namespace bayou {

// The threads that one statement may use, and its cancellation. Threads last only as long as a
// loop, so nothing is left to break in a forked process.
class Workers {
 public:
  explicit Workers(int thread_count = 1) : thread_count_(thread_count), idle_(thread_count - 1) {}

  int thread_count() const { return thread_count_; }

  // Calls `task` for 0 to count - 1, starting them in that order, and waits for all. Loops nest: a
  // thread that an outer loop no longer needs joins an inner one. After a task throws, no more
  // start, and the first exception is rethrown.
  void ForEach(size_t count, const std::function<void(size_t)>& task);

  void Cancel() { cancelled_ = true; }
  bool cancelled() const { return cancelled_; }
  // Throws OPERATION_CANCELED after Cancel. ForEach calls it before every task.
  void CheckCancelled() const;

 private:
  class Loop;

  const int thread_count_;
  std::atomic<int> idle_;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace bayou
