#include "parquet/format/to_plain.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/error.h"
#include "parquet/format/bit_packing.h"
#include "parquet/format/bytes.h"
#include "parquet/format/values.h"

namespace bayou::parquet {
namespace {

// A few bytes of these encodings can stand for any number of values.
constexpr size_t kMaxDecodedSize = size_t{1} << 30;

void CheckDecodedSize(size_t size) {
  if (size > kMaxDecodedSize) FailUnsupported("a delta-encoded page of more than 1 GiB");
}

uint64_t BitsAt(const uint8_t* packed, size_t bit, int width) {
  const auto bits = static_cast<uint64_t>(Load<UInt128>(packed + bit / 8) >> bit % 8);
  return width == 64 ? bits : bits & ((uint64_t{1} << width) - 1);
}

// DELTA_BINARY_PACKED. T is unsigned, since the sums wrap around.
template <typename T>
std::span<const T> DecodeDeltas(ByteReader& in, size_t max_count, Buffer& out) {
  const uint64_t block_size = in.Varint();
  const uint64_t miniblocks = in.Varint();
  const uint64_t count = in.Varint();
  auto value = static_cast<T>(in.Zigzag());
  Expect(miniblocks > 0 && block_size / miniblocks >= 8 && block_size / miniblocks % 8 == 0 &&
             block_size <= kMaxDecodedSize && count <= max_count,
         "a delta-encoded page has an impossible header");
  CheckDecodedSize(count * sizeof(T));

  out.Resize(0);
  if (count > 0) out.AppendValue(value);
  const size_t miniblock_size = block_size / miniblocks;
  for (size_t left = count > 0 ? count - 1 : 0; left > 0;) {
    const auto min_delta = static_cast<T>(in.Zigzag());
    for (const uint8_t width : in.Take(miniblocks)) {
      if (left == 0) break;
      Expect(width <= 64, "a page has an impossible bit width");
      const size_t step = std::min(left, miniblock_size);
      const uint8_t* packed = in.Take((step * width + 7) / 8).data();
      T* values = out.Extend<T>(step);
      for (size_t i = 0; i < step; ++i) {
        value += min_delta + static_cast<T>(BitsAt(packed, i * width, width));
        values[i] = value;
      }
      const size_t padding = miniblock_size * width / 8 - (step * width + 7) / 8;
      in.Take(std::min(padding, in.rest().size()));
      left -= step;
    }
  }
  return out.As<T>();
}

// DELTA_LENGTH_BYTE_ARRAY, or DELTA_BYTE_ARRAY if `has_prefixes`.
void DecodeByteArrays(ByteReader in, bool has_prefixes, size_t width, size_t max_count,
                      Buffer& out) {
  Buffer prefix_buffer;
  Buffer suffix_buffer;
  std::span<const uint32_t> prefixes;
  if (has_prefixes) prefixes = DecodeDeltas<uint32_t>(in, max_count, prefix_buffer);
  const std::span<const uint32_t> suffixes = DecodeDeltas<uint32_t>(in, max_count, suffix_buffer);
  Expect(!has_prefixes || prefixes.size() == suffixes.size(), "prefixes and suffixes do not pair");

  out.Resize(0);
  size_t previous_length = 0;
  for (size_t i = 0; i < suffixes.size(); ++i) {
    const size_t prefix = has_prefixes ? prefixes[i] : 0;
    const Bytes suffix = in.Take(suffixes[i]);
    const size_t length = prefix + suffix.size();
    Expect(prefix <= previous_length && (width == 0 || length == width),
           "a delta-encoded value has an impossible length");
    CheckDecodedSize(out.size() + length);

    const size_t previous_start = out.size() - previous_length;
    if (width == 0) out.AppendValue(static_cast<uint32_t>(length));
    uint8_t* value = out.Extend(length);
    std::memcpy(value, out.data() + previous_start, prefix);
    CopyPadded(value + prefix, suffix.data(), suffix.size());
    previous_length = length;
  }
}

void JoinByteStreams(Bytes streams, size_t width, Buffer& out) {
  Expect(streams.size() % width == 0, "byte streams differ in length");
  const size_t count = streams.size() / width;
  out.Resize(streams.size());
  uint8_t* values = out.data();
  for (size_t byte = 0; byte < width && count > 0; ++byte) {
    for (size_t i = 0; i < count; ++i) {
      values[i * width + byte] = streams[byte * count + i];
    }
  }
}

}  // namespace

Bytes DecodeToPlain(Encoding encoding, const Storage& storage, Bytes encoded, size_t max_count,
                    Buffer& scratch) {
  const PhysicalType type = storage.type;
  if (encoded.empty() || (encoding == Encoding::kPlain && type != PhysicalType::kBoolean)) {
    return encoded;
  }

  ByteReader in(encoded);
  const bool is_bytes =
      type == PhysicalType::kByteArray || type == PhysicalType::kFixedLenByteArray;
  if (encoding == Encoding::kPlain) {
    const size_t groups = std::min(encoded.size(), (max_count + 7) / 8);
    scratch.Resize(groups * 8);
    UnpackGroups(encoded.data(), 1, groups, scratch.data());
  } else if (encoding == Encoding::kDeltaBinaryPacked && type == PhysicalType::kInt32) {
    DecodeDeltas<uint32_t>(in, max_count, scratch);
  } else if (encoding == Encoding::kDeltaBinaryPacked && type == PhysicalType::kInt64) {
    DecodeDeltas<uint64_t>(in, max_count, scratch);
  } else if (encoding == Encoding::kDeltaLengthByteArray && is_bytes) {
    DecodeByteArrays(in, false, storage.width(), max_count, scratch);
  } else if (encoding == Encoding::kDeltaByteArray && is_bytes) {
    DecodeByteArrays(in, true, storage.width(), max_count, scratch);
  } else if (encoding == Encoding::kByteStreamSplit && storage.width() > 0 &&
             type != PhysicalType::kBoolean) {
    JoinByteStreams(encoded, storage.width(), scratch);
  } else {
    FailUnsupported(Format("the encoding number {}", static_cast<int>(encoding)));
  }
  return scratch.bytes();
}

}  // namespace bayou::parquet
