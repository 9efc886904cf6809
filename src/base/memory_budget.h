#pragma once

#include <atomic>
#include <cstddef>

namespace bayou {

// A number of bytes that several holders of rows share. Those who are refused spill to disk.
class MemoryBudget {
 public:
  explicit MemoryBudget(size_t limit) : limit_(limit) {}

  bool TryReserve(size_t bytes) {
    if (used_.fetch_add(bytes) + bytes <= limit_) return true;
    Release(bytes);
    return false;
  }
  void Release(size_t bytes) { used_ -= bytes; }
  void set_limit(size_t limit) { limit_ = limit; }

 private:
  std::atomic<size_t> limit_;
  std::atomic<size_t> used_ = 0;
};

}  // namespace bayou
