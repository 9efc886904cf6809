#include "cloud/downloads.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/error.h"

namespace bayou::cloud {
namespace {

using store::ByteRange;

// One connection carries about this much in the time of a round trip.
constexpr int64_t kMaxBlockBytes = 4 << 20;
constexpr int64_t kMaxWindowBytes = 4 * kMaxBlockBytes;
constexpr int64_t kMinBlocksInMemory = 16;
// A gap this small is fetched with its neighbours.
constexpr int64_t kMaxGapBytes = 32 << 10;

std::vector<ByteRange> Coalesce(std::span<const ByteRange> ranges) {
  std::vector<ByteRange> sorted(ranges.begin(), ranges.end());
  std::erase_if(sorted, [](ByteRange range) { return range.size <= 0; });
  std::ranges::sort(sorted, {}, &ByteRange::offset);

  std::vector<ByteRange> joined;
  for (const ByteRange range : sorted) {
    if (joined.empty() || range.offset > joined.back().end() + kMaxGapBytes) {
      joined.push_back(range);
    } else {
      joined.back().size = std::max(joined.back().size, range.end() - joined.back().offset);
    }
  }
  return joined;
}

}  // namespace

struct Downloads::Block {
  int64_t cost() const { return std::max(range.size, kMinRequestCost); }

  Object* object = nullptr;
  ByteRange range;
  int64_t number = 0;
  int holders = 0;
  std::optional<Request> request;
  std::optional<std::list<Block*>::iterator> place_in_read;
};

struct Downloads::Object {
  Place place;
  std::map<int64_t, Block> blocks;    // By their end. They do not overlap.
  std::map<int64_t, Block*> waiting;  // Its share of Downloads::waiting_.
  int64_t ahead = 0;                  // And of Downloads::ahead_.
  std::optional<std::string> tag;
};

struct Downloads::Hold {
  ~Hold() {
    const std::lock_guard lock(downloads->mutex_);
    for (Block* block : blocks) {
      if (--block->holders > 0) continue;
      downloads->Unload(*block);
      object->blocks.erase(block->range.end());
    }
    downloads->StartWaiting();
  }

  std::shared_ptr<Downloads> downloads;
  std::shared_ptr<Object> object;
  std::vector<Block*> blocks;
};

void Downloads::Limit(int64_t ahead, int64_t capacity) {
  const std::lock_guard lock(mutex_);
  max_ahead_ = ahead;
  capacity_ = capacity;
}

std::shared_ptr<Downloads::Object> Downloads::Open(Place place) {
  return std::make_shared<Object>(Object{std::move(place)});
}

store::Prefetched Downloads::Prefetch(const std::shared_ptr<Object>& object,
                                      std::span<const ByteRange> ranges) {
  return Announce(object, Coalesce(ranges));
}

void Downloads::Read(const std::shared_ptr<Object>& object, int64_t offset,
                     std::span<uint8_t> target) {
  const ByteRange wanted{offset, std::ssize(target)};
  const std::unique_ptr<Hold> hold = Announce(object, {&wanted, 1});
  for (Block* block : hold->blocks) {
    const Request request = Demand(*block);
    const Bytes bytes = request.Body();
    const int64_t first = std::max(offset, block->range.offset);
    const int64_t end = std::min(wanted.end(), block->range.end());
    if (end > block->range.offset + std::ssize(bytes)) {
      Fail("IO_ERROR", "Cannot read {}: it ends before byte {}.", object->place.path(), end);
    }
    std::memcpy(&target[first - offset], &bytes[first - block->range.offset], end - first);

    const std::string tag = request.Objects().at(0).tag;
    const std::lock_guard lock(mutex_);
    if (!object->tag) object->tag = tag;
    if (object->tag != tag) {
      Fail("IO_ERROR", "Cannot read {}: it was replaced meanwhile.", object->place.path());
    }
  }
}

std::unique_ptr<Downloads::Hold> Downloads::Announce(const std::shared_ptr<Object>& object,
                                                     std::span<const ByteRange> ranges) {
  auto hold = std::make_unique<Hold>(shared_from_this(), object);
  const std::lock_guard lock(mutex_);
  for (const ByteRange range : ranges) {
    Cover(range, *hold);
  }
  StartWaiting();
  return hold;
}

// Holds the blocks that overlap `range`, and makes new ones for what they leave.
void Downloads::Cover(ByteRange range, Hold& hold) {
  std::map<int64_t, Block>& blocks = hold.object->blocks;
  const int64_t block_bytes = std::min(kMaxBlockBytes, capacity_ / kMinBlocksInMemory);
  for (int64_t position = range.offset; position < range.end();) {
    auto found = blocks.upper_bound(position);
    const int64_t gap_end =
        found == blocks.end() ? range.end() : std::min(range.end(), found->second.range.offset);
    if (position < gap_end) {
      const ByteRange piece{position, std::min(gap_end - position, block_bytes)};
      found =
          blocks.emplace_hint(found, piece.end(), Block{hold.object.get(), piece, next_number_});
      waiting_[next_number_] = hold.object->waiting[next_number_] = &found->second;
      ++next_number_;
    }
    hold.blocks.push_back(&found->second);
    ++found->second.holders;
    position = found->first;
  }
}

// Each object that is being read gets a window of its own, or one that stands late in the queue
// would cost a round trip for each block.
Request Downloads::Demand(Block& block) {
  const std::lock_guard lock(mutex_);
  if (block.place_in_read) {
    read_.splice(read_.end(), read_, *block.place_in_read);
    return *block.request;
  }

  Object& object = *block.object;
  if (!block.request) Start(block);
  CountAhead(block, -1);
  while (!object.waiting.empty() && object.ahead < std::min(max_ahead_ / 2, kMaxWindowBytes)) {
    Start(*object.waiting.begin()->second);
  }
  while (loaded_ > capacity_ && !read_.empty()) {
    Unload(*read_.front());
  }
  block.place_in_read = read_.insert(read_.end(), &block);
  StartWaiting();
  return *block.request;
}

void Downloads::CountAhead(const Block& block, int sign) {
  ahead_ += sign * block.cost();
  block.object->ahead += sign * block.cost();
}

void Downloads::Dequeue(const Block& block) {
  waiting_.erase(block.number);
  block.object->waiting.erase(block.number);
}

void Downloads::Start(Block& block) {
  block.request = Request::Get(block.object->place, block.range);
  Dequeue(block);
  loaded_ += block.range.size;
  CountAhead(block, 1);
}

void Downloads::StartWaiting() {
  while (!waiting_.empty()) {
    Block& block = *waiting_.begin()->second;
    if (ahead_ + block.cost() > max_ahead_ || loaded_ + block.range.size > capacity_) return;
    Start(block);
  }
}

void Downloads::Unload(Block& block) {
  Dequeue(block);
  if (!block.request) return;
  block.request.reset();
  loaded_ -= block.range.size;
  if (block.place_in_read) {
    read_.erase(*std::exchange(block.place_in_read, std::nullopt));
  } else {
    CountAhead(block, -1);
  }
}

}  // namespace bayou::cloud
