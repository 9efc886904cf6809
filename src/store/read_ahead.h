// In a cloud, threads mostly wait. These let more requests run at once than there are cores, and
// change nothing for local files.

#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>

#include "base/cancellation.h"
#include "base/workers.h"
#include "store/url.h"

namespace bayou::store {

// Like Workers::ForEach, for tasks that each read a little from near `path`.
inline void ForEachRequest(std::string_view path, Workers& workers, size_t count,
                           const std::function<void(size_t)>& task) {
  constexpr int kRequestsAtOnce = 64;
  if (!IsUrl(path)) return workers.ForEach(count, task);
  Workers(kRequestsAtOnce).ForEach(count, [&](size_t index) {
    const CancellationScope scope(workers);
    workers.CheckCancelled();
    task(index);
  });
}

// Opens the items of a sequence in the background, shortly before their turn. Thread-safe.
template <typename Item>
class ReadAhead {
 public:
  // `path` is near what `open` reads. Calls of `open` may run until this object is destroyed.
  ReadAhead(std::string_view path, size_t count, std::function<Item(size_t)> open)
      : count_(IsUrl(path) ? count : 0), open_(std::move(open)) {}
  ~ReadAhead() { background_.Cancel(); }

  // Returns or throws what `open` does. An item is for one thread only.
  Item Take(size_t index) {
    std::unique_lock lock(mutex_);
    for (next_ = std::max(next_, index + 1); next_ < std::min(count_, index + kWindow); ++next_) {
      opening_.emplace(next_, std::async(std::launch::async, [this, ahead = next_] {
                         const CancellationScope scope(background_);
                         return open_(ahead);
                       }));
    }
    const auto started = opening_.find(index);
    const bool is_started = started != opening_.end();
    lock.unlock();
    if (!is_started) return open_(index);

    while (started->second.wait_for(std::chrono::seconds(1)) != std::future_status::ready) {
      CancellationScope::Check();
    }
    lock.lock();
    return opening_.extract(started).mapped().get();
  }

 private:
  static constexpr size_t kWindow = 32;

  const size_t count_;
  const std::function<Item(size_t)> open_;
  Workers background_;
  std::mutex mutex_;
  size_t next_ = 0;
  std::map<size_t, std::future<Item>> opening_;
};

}  // namespace bayou::store
