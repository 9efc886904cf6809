// In a cloud, threads mostly wait. These let more requests run at once than there are cores, and
// change nothing for local files.

#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>

#include "base/workers.h"
#include "store/url.h"

namespace bayou::store {

// Like Workers::ForEach, for tasks that each read a little from near `path`.
inline void ForEachRequest(std::string_view path, Workers& workers, size_t count,
                           const std::function<void(size_t)>& task) {
  constexpr int kRequestsAtOnce = 64;
  if (!IsUrl(path)) return workers.ForEach(count, task);
  Workers(kRequestsAtOnce).ForEach(count, [&](size_t index) {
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

  // Returns or throws what `open` does.
  Item Take(size_t index) {
    std::unique_lock lock(mutex_);
    for (next_ = std::max(next_, index + 1); next_ < std::min(count_, index + kWindow); ++next_) {
      opening_.emplace(next_, std::async(std::launch::async, std::cref(open_), next_));
    }
    auto started = opening_.extract(index);
    lock.unlock();
    return started ? started.mapped().get() : open_(index);
  }

 private:
  static constexpr size_t kWindow = 32;

  const size_t count_;
  const std::function<Item(size_t)> open_;
  std::mutex mutex_;
  size_t next_ = 0;
  std::map<size_t, std::future<Item>> opening_;
};

}  // namespace bayou::store
