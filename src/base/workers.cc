#include "base/workers.h"

#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "base/cancellation.h"
#include "base/error.h"
#include "base/lanes.h"

namespace bayou {

// One call of ForEach. Each running thread holds a permit, which goes back to `idle_` when the
// thread finds no task left. The last to finish passes its permit to the caller instead.
class Workers::Loop {
 public:
  Loop(Workers& workers, size_t count, const std::function<void(size_t)>& task)
      : workers_(workers), count_(count), task_(task) {}

  void Run() {
    Work();
    // Only a running thread starts another, so the list is complete once all of it is joined.
    while (true) {
      std::unique_lock lock(mutex_);
      if (threads_.empty()) break;
      std::thread thread = std::move(threads_.back());
      threads_.pop_back();
      lock.unlock();
      thread.join();
    }
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void Work() {
    const CancellationScope scope(workers_);
    try {
      for (size_t index = next_++; index < count_; index = next_++) {
        workers_.CheckCancelled();
        if (next_ < count_ && TakePermit()) StartThread();
        task_(index);
      }
    } catch (...) {
      next_ = count_;
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
    if (--running_ > 0) ++workers_.idle_;
  }

  bool TakePermit() {
    int idle = workers_.idle_;
    return idle > 0 && workers_.idle_.compare_exchange_strong(idle, idle - 1);
  }

  void StartThread() {
    const std::lock_guard lock(mutex_);
    ++running_;
    threads_.emplace_back([this] { Work(); });
  }

  Workers& workers_;
  const size_t count_;
  const std::function<void(size_t)>& task_;
  std::atomic<size_t> next_ = 0;
  std::atomic<int> running_ = 1;
  std::mutex mutex_;
  std::vector<std::thread> threads_;
  std::exception_ptr failure_;
};

void Workers::ForEach(size_t count, const std::function<void(size_t)>& task) {
  Loop(*this, count, task).Run();
}

void Workers::ForEach(std::string_view stage, size_t count,
                      const std::function<void(size_t)>& task) {
  ForEachInLanes(*this, stage, thread_count_, count, [&](size_t, size_t index) { task(index); });
}

void Workers::Report(const Progress& progress) {
  const std::lock_guard lock(progress_mutex_);
  progress_ = progress;
}

Progress Workers::progress() const {
  const std::lock_guard lock(progress_mutex_);
  return progress_;
}

void Workers::CheckCancelled() const {
  if (cancelled_) Fail("OPERATION_CANCELED", "The statement was cancelled.");
}

}  // namespace bayou
