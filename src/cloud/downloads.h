#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cloud/bucket.h"

namespace bayou::cloud {

// The blocks of objects that readers have announced, for all files of a session. They are fetched
// in the order of their announcement, a bounded number of bytes ahead of the readers. A block goes
// when nobody holds it any more, or when one that is needed now would not fit. Thread-safe.
class Downloads : public std::enable_shared_from_this<Downloads> {
 public:
  struct Object;

  // At most `ahead` bytes wait for their first read, and about `capacity` are in memory.
  void Limit(int64_t ahead, int64_t capacity);

  static std::shared_ptr<Object> Open(Place place);

  store::Prefetched Prefetch(const std::shared_ptr<Object>& object,
                             std::span<const store::ByteRange> ranges);
  void Read(const std::shared_ptr<Object>& object, int64_t offset, std::span<uint8_t> target);

 private:
  struct Block;
  struct Hold;

  std::unique_ptr<Hold> Announce(const std::shared_ptr<Object>& object,
                                 std::span<const store::ByteRange> ranges);
  Request Demand(Block& block);

  // These need the lock.
  void Cover(store::ByteRange range, Hold& hold);
  void CountAhead(const Block& block, int sign);
  void Dequeue(const Block& block);
  void Start(Block& block);
  void StartWaiting();
  void Unload(Block& block);

  std::mutex mutex_;
  int64_t max_ahead_ = 32 << 20;
  int64_t capacity_ = 128 << 20;
  int64_t ahead_ = 0;
  int64_t loaded_ = 0;
  int64_t next_number_ = 0;
  std::map<int64_t, Block*> waiting_;  // Not started yet, by number.
  std::list<Block*> read_;             // Loaded and read, the most recent last.
};

}  // namespace bayou::cloud
