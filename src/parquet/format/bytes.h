// Unaligned numbers and varints. Like Parquet, bayou is little-endian.

#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "base/buffer.h"
#include "parquet/format/fault.h"

namespace bayou::parquet {

static_assert(std::endian::native == std::endian::little);

template <typename T>
T Load(const uint8_t* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <typename T>
void Store(uint8_t* to, T value) {
  std::memcpy(to, &value, sizeof(T));
}

// memcpy between two Buffers. It may spill into their padding, which spares short strings a call.
inline void CopyPadded(uint8_t* to, const uint8_t* from, size_t size) {
  constexpr size_t kShort = 32;
  if (size <= kShort) {
    std::memcpy(to, from, kShort);
  } else {
    std::memcpy(to, from, size);
  }
}

inline void AppendVarint(uint64_t value, Buffer& out) {
  for (; value >= 0x80; value >>= 7) {
    out.AppendValue<uint8_t>(value | 0x80);
  }
  out.AppendValue<uint8_t>(value);
}

// Consumes untrusted bytes from the front.
class ByteReader {
 public:
  ByteReader() = default;
  explicit ByteReader(Bytes bytes) : rest_(bytes) {}

  Bytes rest() const { return rest_; }

  Bytes Take(size_t size) {
    Expect(size <= rest_.size(), "its data ends too early");
    const Bytes taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  template <typename T>
  T Read() {
    return Load<T>(Take(sizeof(T)).data());
  }

  uint64_t Varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = Read<uint8_t>();
      value |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
    FailDamaged("a number is too long");
  }

  int64_t Zigzag() {
    const uint64_t value = Varint();
    return static_cast<int64_t>((value >> 1) ^ -(value & 1));
  }

 private:
  Bytes rest_;
};

}  // namespace bayou::parquet
