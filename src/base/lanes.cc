#include "base/lanes.h"

#include <algorithm>
#include <atomic>

namespace bayou {

void ForEachInLanes(Workers& workers, std::string_view stage, size_t lanes, size_t count,
                    const std::function<void(size_t lane, size_t index)>& task) {
  const auto total = static_cast<int64_t>(count);
  std::atomic<size_t> next = 0;
  std::atomic<int64_t> done = 0;
  workers.Report({stage, 0, total});
  workers.ForEach(std::min(lanes, count), [&](size_t lane) {
    try {
      for (size_t index = next++; index < count; index = next++) {
        workers.CheckCancelled();
        task(lane, index);
        workers.Report({stage, ++done, total});
      }
    } catch (...) {
      next = count;
      throw;
    }
  });
}

}  // namespace bayou
