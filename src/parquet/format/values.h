// The values of a leaf in their physical type, without the NULLs.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

#include "base/buffer.h"
#include "base/value.h"
#include "parquet/format/bytes.h"

namespace bayou::parquet {

// PLAIN puts a length of this many bytes in front of a BYTE_ARRAY.
inline constexpr uint32_t kLengthSize = 4;

// A view. Its bytes lie in a Buffer, so reading a little past a value is safe.
struct Values {
  static Values OfIndices(std::span<const uint32_t> indices) {
    return {indices.size(), sizeof(uint32_t), reinterpret_cast<const uint8_t*>(indices.data())};
  }

  Bytes At(size_t i) const {
    if (width != 0) return {data + i * width, width};
    return {data + offsets[i] + gap, offsets[i + 1] - offsets[i] - gap};
  }

  Values Slice(size_t first, size_t size) const {
    return {size, width, data + first * width, width != 0 ? nullptr : offsets + first, gap};
  }

  // Only for a view of dictionary indices, which are aligned.
  std::span<const uint32_t> AsIndices() const {
    return {reinterpret_cast<const uint32_t*>(data), count};
  }

  size_t PlainSize() const {
    if (width != 0) return count * width;
    return offsets[count] - offsets[0] + count * (kLengthSize - gap);
  }

  size_t count = 0;
  size_t width = 0;  // As Storage::width.
  const uint8_t* data = nullptr;
  // For BYTE_ARRAY: count + 1 positions in `data`. A value starts `gap` bytes after its position,
  // which is kLengthSize in a page and 0 in a Column.
  const uint32_t* offsets = nullptr;
  uint32_t gap = 0;
};

// Holds values as PLAIN does, but with a byte for each boolean.
class ValueBuffer {
 public:
  // Removes the values, and keeps the memory. It must come before the first value.
  void Reset(size_t width);
  void Append(const Values& values);
  void AppendAt(const Values& values, std::span<const uint32_t> positions);
  // `value` lies in a Buffer, and the caller keeps the total under 2 GiB.
  void AppendOne(Bytes value) {
    if (width_ == 0) bytes_.AppendValue(static_cast<uint32_t>(value.size()));
    CopyPadded(bytes_.Extend(value.size()), value.data(), value.size());
    if (width_ == 0) offsets_.AppendValue(static_cast<uint32_t>(bytes_.size()));
    ++count_;
  }

  size_t count() const { return count_; }
  Bytes bytes() const { return bytes_.bytes(); }
  template <typename T>
  std::span<T> As() {
    return bytes_.As<T>();
  }
  size_t MemoryUsed() const { return bytes_.capacity() + offsets_.capacity(); }
  Values view() const {
    return {count_, width_, bytes_.data(), offsets_.As<uint32_t>().data(), kLengthSize};
  }

 private:
  template <typename Position>
  void AppendByteArrays(const Values& values, size_t count, size_t size, Position position);

  size_t width_ = 1;
  size_t count_ = 0;
  Buffer bytes_;
  Buffer offsets_;
};

// Appends the values at `positions`, which have a fixed width.
void GatherFixed(const Values& values, std::span<const uint32_t> positions, Buffer& out);

// The first 16 bytes of a value that lies in a Buffer, padded with zeros, as two numbers.
inline std::pair<uint64_t, uint64_t> LoadPrefix(Bytes value) {
  static constexpr uint64_t kMasks[] = {~uint64_t{0}, ~uint64_t{0}, 0, 0};
  const uint8_t* mask =
      reinterpret_cast<const uint8_t*>(kMasks) + 16 - std::min<size_t>(value.size(), 16);
  return {Load<uint64_t>(value.data()) & Load<uint64_t>(mask),
          Load<uint64_t>(value.data() + 8) & Load<uint64_t>(mask + 8)};
}

// A decimal as byte arrays hold it: big-endian, in two's complement.
Int128 LoadBigEndian(Bytes bytes);
void StoreBigEndian(Int128 value, std::span<uint8_t> bytes);

}  // namespace bayou::parquet
