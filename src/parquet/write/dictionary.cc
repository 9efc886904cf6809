#include "parquet/write/dictionary.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "parquet/write/value_keys.h"

namespace bayou::parquet {
namespace {

// Room in the table is made for this many new values at a time.
constexpr size_t kBlock = 256;
// A dictionary of this many values is unlikely to be in the nearest caches.
constexpr size_t kLarge = 4096;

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
  if (most * 3 > slots_.As<uint32_t>().size()) Rebuild<Keys>(std::bit_ceil(most * 4));
  uint32_t* slots = slots_.As<uint32_t>().data();
  const size_t mask = slots_.As<uint32_t>().size() - 1;

  const Values values = input;  // Locals, which the stores below cannot alias.
  Values known = values_.view();

  // In a large dictionary, a lookup is a chain of cache misses. Taking each step for the whole
  // block lets them overlap. `indices` holds the first slot of each value meanwhile.
  const bool is_large = known.count >= kLarge;
  for (size_t i = 0; is_large && i < values.count; ++i) {
    indices[i] = Keys::Hash(Keys::At(values, i)) & mask;
    __builtin_prefetch(slots + indices[i]);
  }
  for (size_t i = 0; is_large && i < values.count; ++i) {
    __builtin_prefetch(known.At(std::max(slots[indices[i]], 1U) - 1).data());
  }

  for (size_t i = 0; i < values.count; ++i) {
    const auto key = Keys::At(values, i);
    size_t slot = is_large ? indices[i] : Keys::Hash(key) & mask;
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
    WithKeys(values.width, [&]<typename Keys>(Keys) { EncodeWith<Keys>(block, indices + done); });
  }
}

}  // namespace bayou::parquet
