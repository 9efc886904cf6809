#include "parquet/write/dictionary.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "parquet/write/value_keys.h"

namespace bayou::parquet {
namespace {

// Room in the table is made for this many new values at a time.
constexpr size_t kBlock = 256;
// A dictionary of this many values is unlikely to be in the nearest caches.
constexpr size_t kLarge = 4096;

// A view of an open-addressed table, whose size is a power of two. A slot is 0, or has an index
// plus one in its low bits, and in the others those of the value's hash.
class Table {
 public:
  explicit Table(Buffer& slots)
      : slots_(slots.As<uint32_t>().data()), mask_(slots.As<uint32_t>().size() - 1) {}

  uint32_t First(uint32_t hash) const { return hash & mask_; }
  uint32_t After(uint32_t slot) const { return (slot + 1) & mask_; }
  // Passes the slots that are known by their hash to hold other values.
  uint32_t Seek(uint32_t slot, uint32_t hash) const {
    while ((slots_[slot] ^ hash) > mask_ && !IsEmpty(slot)) {
      slot = After(slot);
    }
    return slot;
  }

  bool IsEmpty(uint32_t slot) const { return slots_[slot] == 0; }
  uint32_t IndexAt(uint32_t slot) const { return (slots_[slot] & mask_) - 1; }
  void Set(uint32_t slot, uint32_t hash, uint32_t index) const {
    slots_[slot] = (hash & ~mask_) | (index + 1);
  }
  void Prefetch(uint32_t slot) const { __builtin_prefetch(slots_ + slot); }

 private:
  uint32_t* slots_;
  uint32_t mask_;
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
  const Table table(slots_);
  const Values known = values();
  for (size_t i = 0; i < known.count; ++i) {
    const uint32_t hash = Keys::Hash(Keys::At(known, i));
    uint32_t slot = table.First(hash);
    while (!table.IsEmpty(slot)) {
      slot = table.After(slot);
    }
    table.Set(slot, hash, i);
  }
}

template <typename Keys>
void Dictionary::EncodeWith(const Values& input, uint32_t* indices) {
  const size_t most = size() + input.count;
  if (most * 3 > slots_.As<uint32_t>().size()) Rebuild<Keys>(std::bit_ceil(most * 4));
  const Table table(slots_);
  const Values values = input;  // Locals, which the stores below cannot alias.
  Values known = values_.view();

  // In a large dictionary, a lookup is a chain of cache misses. Taking each step for the whole
  // block lets them overlap. `indices` holds the likely slot of each value meanwhile.
  const bool is_large = known.count >= kLarge;
  std::array<uint32_t, kBlock> hashes;
  for (size_t i = 0; is_large && i < values.count; ++i) {
    hashes[i] = Keys::Hash(Keys::At(values, i));
    table.Prefetch(table.First(hashes[i]));
  }
  for (size_t i = 0; is_large && i < values.count; ++i) {
    indices[i] = table.Seek(table.First(hashes[i]), hashes[i]);
    __builtin_prefetch(known.At(table.IsEmpty(indices[i]) ? 0 : table.IndexAt(indices[i])).data());
  }

  for (size_t i = 0; i < values.count; ++i) {
    const auto key = Keys::At(values, i);
    const uint32_t hash = is_large ? hashes[i] : Keys::Hash(key);
    uint32_t slot = is_large ? indices[i] : table.First(hash);
    while (!table.IsEmpty(slot) && Keys::At(known, table.IndexAt(slot)) != key) {
      slot = table.After(slot);
    }
    if (table.IsEmpty(slot)) {
      table.Set(slot, hash, known.count);
      values_.AppendOne(values.At(i));
      known = values_.view();
    }
    indices[i] = table.IndexAt(slot);
  }
}

void Dictionary::Encode(const Values& values, uint32_t* indices) {
  for (size_t done = 0; done < values.count; done += kBlock) {
    const Values block = values.Slice(done, std::min(kBlock, values.count - done));
    WithKeys(values.width, [&]<typename Keys>(Keys) { EncodeWith<Keys>(block, indices + done); });
  }
}

}  // namespace bayou::parquet
