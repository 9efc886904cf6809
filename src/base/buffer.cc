#include "base/buffer.h"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <new>
#include <utility>

namespace bayou {

Buffer::~Buffer() { std::free(data_); }

void Buffer::Grow(size_t capacity) {
  capacity = std::max(capacity, capacity_ + capacity_ / 2);
  if (capacity > std::numeric_limits<size_t>::max() / 2) throw std::bad_alloc();
  void* grown = std::realloc(data_, capacity + kPadding);
  if (grown == nullptr) throw std::bad_alloc();
  data_ = static_cast<uint8_t*>(grown);
  capacity_ = capacity;
}

void Buffer::Swap(Buffer& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  std::swap(capacity_, other.capacity_);
}

}  // namespace bayou
