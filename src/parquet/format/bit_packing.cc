#include "parquet/format/bit_packing.h"

#include <array>
#include <utility>

#include "parquet/format/bytes.h"

namespace bayou::parquet {
namespace {

// With the width a constant and the inner loop unrolled, every shift and offset is a constant.
template <typename T, size_t kWidth>
void Unpack(const uint8_t* __restrict packed, size_t group_count, T* __restrict values) {
  constexpr uint64_t kMask = (uint64_t{1} << kWidth) - 1;
  for (; group_count > 0; --group_count, packed += kWidth, values += 8) {
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) {
      const size_t byte = kWidth <= 8 ? 0 : i * kWidth / 8;
      values[i] = Load<uint64_t>(packed + byte) >> (i * kWidth - byte * 8) & kMask;
    }
  }
}

template <typename T, size_t kWidth>
void Pack(const T* __restrict values, size_t group_count, uint8_t* __restrict packed) {
  for (; group_count > 0; --group_count, packed += kWidth, values += 8) {
    uint64_t word = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) {
      const size_t shift = i * kWidth % 64;
      word |= uint64_t{values[i]} << shift;
      if (shift + kWidth >= 64) {
        Store(packed + i * kWidth / 64 * 8, word);
        word = uint64_t{values[i]} >> (64 - shift) % 64;
      }
    }
    if (kWidth % 8 != 0) Store(packed + kWidth / 8 * 8, word);
  }
}

template <typename T, size_t... kWidths>
constexpr auto Unpackers(std::index_sequence<kWidths...> /*widths*/) {
  return std::array{&Unpack<T, kWidths>...};
}

template <typename T, size_t... kWidths>
constexpr auto Packers(std::index_sequence<kWidths...> /*widths*/) {
  return std::array{&Pack<T, kWidths>...};
}

template <typename T>
using Widths = std::make_index_sequence<sizeof(T) * 8 + 1>;

}  // namespace

template <typename T>
void UnpackGroups(const uint8_t* packed, int width, size_t group_count, T* values) {
  static constexpr auto kByWidth = Unpackers<T>(Widths<T>());
  kByWidth[width](packed, group_count, values);
}

template <typename T>
void PackGroups(const T* values, int width, size_t group_count, uint8_t* packed) {
  static constexpr auto kByWidth = Packers<T>(Widths<T>());
  kByWidth[width](values, group_count, packed);
}

template void UnpackGroups(const uint8_t*, int, size_t, uint8_t*);
template void UnpackGroups(const uint8_t*, int, size_t, uint32_t*);
template void PackGroups(const uint8_t*, int, size_t, uint8_t*);
template void PackGroups(const uint32_t*, int, size_t, uint8_t*);

}  // namespace bayou::parquet
