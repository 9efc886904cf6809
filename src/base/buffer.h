#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace bayou {

using Bytes = std::span<const uint8_t>;

inline Bytes AsBytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

inline std::string_view AsText(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// Growable bytes, aligned for any number. Unlike a vector, it leaves new bytes uninitialised.
class Buffer {
 public:
  // This many bytes past the capacity may be read and written, so that a loop can move whole
  // words without a tail case. A buffer that was never given a size has none.
  static constexpr size_t kPadding = 64;

  Buffer() = default;
  explicit Buffer(size_t size) { Resize(size); }
  Buffer(const Buffer& other) { Append(other.bytes()); }
  Buffer(Buffer&& other) noexcept { Swap(other); }
  Buffer& operator=(Buffer other) noexcept {
    Swap(other);
    return *this;
  }
  ~Buffer();

  uint8_t* data() { return data_; }
  const uint8_t* data() const { return data_; }
  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }
  Bytes bytes() const { return {data_, size_}; }

  template <typename T>
  std::span<T> As() {
    return {reinterpret_cast<T*>(data_), size_ / sizeof(T)};
  }
  template <typename T>
  std::span<const T> As() const {
    return {reinterpret_cast<const T*>(data_), size_ / sizeof(T)};
  }

  void Reserve(size_t capacity) {
    if (capacity > capacity_ || data_ == nullptr) Grow(capacity);
  }
  void Resize(size_t size) {
    Reserve(size);
    size_ = size;
  }
  void Clear() { size_ = 0; }

  // Adds room for `count` values at the end, and returns the first.
  template <typename T = uint8_t>
  T* Extend(size_t count) {
    const size_t start = size_;
    Resize(start + count * sizeof(T));
    return reinterpret_cast<T*>(data_ + start);
  }
  void Append(Bytes bytes) {
    if (!bytes.empty()) std::memcpy(Extend(bytes.size()), bytes.data(), bytes.size());
  }
  template <typename T>
  void AppendValue(T value) {
    std::memcpy(Extend(sizeof(T)), &value, sizeof(T));
  }

 private:
  void Grow(size_t capacity);
  void Swap(Buffer& other) noexcept;

  uint8_t* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace bayou
