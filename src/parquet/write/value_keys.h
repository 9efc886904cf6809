// Hashing and comparing the values of a leaf, bit for bit.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "base/value.h"
#include "parquet/format/bytes.h"
#include "parquet/format/values.h"

namespace bayou::parquet {

inline uint64_t Mix(uint64_t left, uint64_t right) {
  const UInt128 product = UInt128{left ^ 0x9E3779B97F4A7C15} * (right ^ 0xD6E8FEB86659FD93);
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

template <typename T>
struct NumberKeys {
  static T At(const Values& values, size_t i) { return Load<T>(values.data + i * sizeof(T)); }
  static uint64_t Hash(T key) { return Mix(key, 0); }
};

// The first 16 bytes are numbers, so that a short value is hashed and compared without a branch.
struct BytesKey {
  bool operator==(const BytesKey& other) const {
    if (((low ^ other.low) | (high ^ other.high) | (bytes.size() ^ other.bytes.size())) != 0) {
      return false;
    }
    return bytes.size() <= 16 ||
           std::memcmp(bytes.data() + 16, other.bytes.data() + 16, bytes.size() - 16) == 0;
  }

  uint64_t low;
  uint64_t high;
  Bytes bytes;
};

struct BytesKeys {
  static BytesKey At(const Values& values, size_t i) {
    const Bytes bytes = values.At(i);
    const auto [low, high] = LoadPrefix(bytes);
    return {low, high, bytes};
  }

  static uint64_t Hash(const BytesKey& key) {
    const size_t size = key.bytes.size();
    uint64_t hash = Mix(key.low, key.high + size);
    for (size_t done = 16; done < size; done += 16) {
      const uint8_t* next = key.bytes.data() + std::min(done, size - 16);
      hash = Mix(Load<uint64_t>(next) ^ hash, Load<uint64_t>(next + 8));
    }
    return hash;
  }
};

// Calls `visit` with an object of the Keys type for values of this width.
template <typename Visit>
void WithKeys(size_t width, Visit visit) {
  if (width == sizeof(uint32_t)) return visit(NumberKeys<uint32_t>());
  if (width == sizeof(uint64_t)) return visit(NumberKeys<uint64_t>());
  visit(BytesKeys());
}

}  // namespace bayou::parquet
