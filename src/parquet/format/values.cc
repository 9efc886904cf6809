#include "parquet/format/values.h"

#include "base/column.h"
#include "parquet/format/bytes.h"

namespace bayou::parquet {
namespace {

template <size_t kWidth>
void GatherWidth(const uint8_t* __restrict from, std::span<const uint32_t> positions,
                 uint8_t* __restrict to) {
  for (size_t i = 0; i < positions.size(); ++i) {
    std::memcpy(to + i * kWidth, from + positions[i] * kWidth, kWidth);
  }
}

}  // namespace

void GatherFixed(const Values& values, std::span<const uint32_t> positions, Buffer& out) {
  uint8_t* to = out.Extend(positions.size() * values.width);
  switch (values.width) {
    case 1:
      return GatherWidth<1>(values.data, positions, to);
    case 2:
      return GatherWidth<2>(values.data, positions, to);
    case 4:
      return GatherWidth<4>(values.data, positions, to);
    case 8:
      return GatherWidth<8>(values.data, positions, to);
    default:
      for (const uint32_t position : positions) {
        CopyPadded(to, values.At(position).data(), values.width);
        to += values.width;
      }
  }
}

void ValueBuffer::Reset(size_t width) {
  width_ = width;
  count_ = 0;
  bytes_.Clear();
  offsets_.Clear();
  if (width == 0) offsets_.AppendValue<uint32_t>(0);
}

template <typename Position>
void ValueBuffer::AppendByteArrays(const Values& values, size_t count, size_t size,
                                   Position position) {
  const Values from = values;  // A local, which the stores below cannot alias.
  auto end = static_cast<uint32_t>(bytes_.size());
  bytes_.Resize(CheckedOffset(end + size));
  uint8_t* data = bytes_.data();
  auto* offsets = offsets_.Extend<uint32_t>(count);
  for (size_t i = 0; i < count; ++i) {
    const size_t at = position(i);
    const uint32_t start = from.offsets[at] + from.gap;
    const uint32_t length = from.offsets[at + 1] - start;
    Store(data + end, length);
    CopyPadded(data + end + kLengthSize, from.data + start, length);
    end += kLengthSize + length;
    offsets[i] = end;
  }
}

void ValueBuffer::Append(const Values& values) {
  if (values.count == 0) return;
  count_ += values.count;
  const size_t size = values.PlainSize();
  if (width_ != 0) return CopyPadded(bytes_.Extend(size), values.data, size);
  if (values.gap == 0)
    return AppendByteArrays(values, values.count, size, [](size_t i) { return i; });

  const uint32_t* __restrict from = values.offsets;
  const size_t count = values.count;
  const uint32_t shift = CheckedOffset(bytes_.size() + size) - from[count];
  CopyPadded(bytes_.Extend(size), values.data + from[0], size);
  auto* __restrict to = offsets_.Extend<uint32_t>(count);
  for (size_t i = 0; i < count; ++i) {
    to[i] = from[i + 1] + shift;
  }
}

void ValueBuffer::AppendAt(const Values& values, std::span<const uint32_t> positions) {
  count_ += positions.size();
  if (width_ != 0) return GatherFixed(values, positions, bytes_);

  size_t size = positions.size() * (kLengthSize - values.gap);
  for (const uint32_t position : positions) {
    size += values.offsets[position + 1] - values.offsets[position];
  }
  AppendByteArrays(values, positions.size(), size, [=](size_t i) { return positions[i]; });
}

Int128 LoadBigEndian(Bytes bytes) {
  if (bytes.empty()) return 0;
  // Some writers extend the sign beyond the 16 bytes that 38 digits need.
  for (; bytes.size() > sizeof(Int128); bytes = bytes.subspan(1)) {
    Expect(bytes[0] == (bytes[1] < 0x80 ? 0 : 0xFF), "a decimal has more than 38 digits");
  }
  const UInt128 high = __builtin_bswap64(Load<uint64_t>(bytes.data()));
  const UInt128 padded = high << 64 | __builtin_bswap64(Load<uint64_t>(bytes.data() + 8));
  return static_cast<Int128>(padded) >> 8 * (sizeof(Int128) - bytes.size());
}

void StoreBigEndian(Int128 value, std::span<uint8_t> bytes) {
  for (size_t i = bytes.size(); i-- > 0; value >>= 8) {
    bytes[i] = static_cast<uint8_t>(value);
  }
}

}  // namespace bayou::parquet
