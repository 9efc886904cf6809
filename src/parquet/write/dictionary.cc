#include "parquet/write/dictionary.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "parquet/format/bytes.h"

namespace bayou::parquet {
namespace {

// Room in the table is made for this many new values at a time.
constexpr size_t kBlock = 1024;

uint64_t Mix(uint64_t left, uint64_t right) {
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
    static constexpr uint64_t kMasks[] = {~uint64_t{0}, ~uint64_t{0}, 0, 0};
    const Bytes bytes = values.At(i);
    const uint8_t* mask =
        reinterpret_cast<const uint8_t*>(kMasks) + 16 - std::min<size_t>(bytes.size(), 16);
    return {Load<uint64_t>(bytes.data()) & Load<uint64_t>(mask),
            Load<uint64_t>(bytes.data() + 8) & Load<uint64_t>(mask + 8), bytes};
  }

  static uint64_t Hash(const BytesKey& key) {
    const size_t size = key.bytes.size();
    uint64_t hash = Mix(key.low, key.high + size);
    for (size_t done = 16; done < size; done += 16) {
      const uint8_t* next = key.bytes.data() + std::min(done, size - 16);
      hash = Mix(Load<uint64_t>(next) ^ hash, Load<uint64_t>(next + 8));
    }
    return Mix(hash, 0);
  }
};

}  // namespace

void Dictionary::Reset(const Values& values) {
  values_.Reset(values.width);
  values_.Append(values);
  slots_.Clear();
}

template <typename Keys>
void Dictionary::Rebuild(size_t slot_count) {
  slots_.Resize(slot_count * sizeof(uint32_t));
  std::memset(slots_.data(), 0, slots_.size());
  uint32_t* slots = slots_.As<uint32_t>().data();
  const Values known = values();
  for (size_t i = 0; i < known.count; ++i) {
    size_t slot = Keys::Hash(Keys::At(known, i)) & (slot_count - 1);
    while (slots[slot] != 0) {
      slot = (slot + 1) & (slot_count - 1);
    }
    slots[slot] = i + 1;
  }
}

template <typename Keys>
void Dictionary::EncodeWith(const Values& input, uint32_t* indices) {
  const size_t most = size() + input.count;
  if (most * 3 > slots_.As<uint32_t>().size()) Rebuild<Keys>(std::bit_ceil(most * 6));
  uint32_t* slots = slots_.As<uint32_t>().data();
  const size_t mask = slots_.As<uint32_t>().size() - 1;

  const Values values = input;  // Locals, which the stores below cannot alias.
  Values known = values_.view();
  for (size_t i = 0; i < values.count; ++i) {
    const auto key = Keys::At(values, i);
    size_t slot = Keys::Hash(key) & mask;
    while (slots[slot] != 0 && Keys::At(known, slots[slot] - 1) != key) {
      slot = (slot + 1) & mask;
    }
    if (slots[slot] == 0) {
      values_.AppendOne(values.At(i));
      known = values_.view();
      slots[slot] = known.count;
    }
    indices[i] = slots[slot] - 1;
  }
}

void Dictionary::Encode(const Values& values, uint32_t* indices) {
  for (size_t done = 0; done < values.count; done += kBlock) {
    const Values block = values.Slice(done, std::min(kBlock, values.count - done));
    if (values.width == 4) {
      EncodeWith<NumberKeys<uint32_t>>(block, indices + done);
    } else if (values.width == 8) {
      EncodeWith<NumberKeys<uint64_t>>(block, indices + done);
    } else {
      EncodeWith<BytesKeys>(block, indices + done);
    }
  }
}

}  // namespace bayou::parquet
