#include "engine/key_index.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <functional>
#include <numeric>
#include <string_view>
#include <utility>

#include "base/heap.h"

namespace bayou::engine {
namespace {

constexpr size_t kKeysPerFilterWord = 4;
constexpr size_t kCachedFilterWords = 64 << 10;
// How many rows ahead a slot is fetched into the cache.
constexpr size_t kLookAhead = 32;
constexpr uint64_t kNullBits = 0x2545'f491'4f6c'dd1d;

size_t SlotCount(size_t rows) { return rows + rows / 2 + 1; }
size_t FilterWords(size_t rows) { return rows / kKeysPerFilterWord + 1; }

// Each step can be undone, so different numbers never give the same hash.
uint64_t Mix(uint64_t bits) {
  bits *= 0x9e37'79b9'7f4a'7c15;
  bits ^= bits >> 32;
  return bits * 0xd6e8'feb8'6659'fd93;
}

// A number below `count`, from the high bits of `hash`.
size_t Scale(uint64_t hash, size_t count) {
  return static_cast<size_t>(Int128{hash} * count >> 64);
}

uint64_t FilterBits(uint64_t hash) {
  return uint64_t{1} << (hash >> 20 & 63) | uint64_t{1} << (hash >> 26 & 63);
}

template <typename BitsOf>
void MixRows(const Column& column, std::span<uint64_t> hashes, BitsOf bits_of) {
  const uint8_t* nulls = column.nulls.empty() ? nullptr : column.nulls.data();
  for (size_t row = 0; row < hashes.size(); ++row) {
    const bool is_null = nulls != nullptr && nulls[row] != 0;
    hashes[row] = Mix(hashes[row] ^ (is_null ? kNullBits : bits_of(row)));
  }
}

template <typename Number>
void MixNumbers(const Column& column, std::span<uint64_t> hashes) {
  const Number* numbers = column.values.As<Number>().data();
  MixRows(column, hashes, [numbers](size_t row) { return numbers[row]; });
}

void MixColumn(const Column& column, std::span<uint64_t> hashes) {
  const std::hash<std::string_view> hash_text;
  switch (const size_t width = ValueWidth(column.type)) {
    case 0:
      return MixRows(column, hashes, [&](size_t row) { return hash_text(column.StringAt(row)); });
    case sizeof(uint32_t):
      return MixNumbers<uint32_t>(column, hashes);
    case sizeof(uint64_t):
      return MixNumbers<uint64_t>(column, hashes);
    default:
      return MixRows(column, hashes, [&](size_t row) {
        return hash_text(AsText(column.values.bytes().subspan(row * width, width)));
      });
  }
}

bool IsSameKey(KeyIndex::Keys keys, size_t row, const Batch& others, size_t other_row) {
  for (size_t i = 0; i < keys.size(); ++i) {
    if (!Identical(*keys[i], row, others.columns[i], other_row)) return false;
  }
  return true;
}

bool IsExact(std::span<const KeyIndex::Part> parts) {
  const size_t width = ValueWidth(parts[0].type);
  return parts.size() == 1 && !parts[0].matches_null &&
         (width == sizeof(uint32_t) || width == sizeof(uint64_t));
}

}  // namespace

std::optional<size_t> KeyIndex::MemoryFor(size_t rows, size_t key_bytes) {
  // Rows are numbered in 32 bits, and so are the bytes of a column.
  if (rows > INT32_MAX || key_bytes > INT32_MAX) return std::nullopt;
  return SlotCount(rows) * (sizeof(Slot) + sizeof(uint32_t)) +
         FilterWords(rows) * sizeof(uint64_t) + key_bytes;
}

KeyIndex::KeyIndex(std::vector<Part> parts, size_t max_rows)
    : parts_(std::move(parts)),
      is_exact_(IsExact(parts_)),
      slot_memory_(SlotCount(max_rows) * sizeof(Slot)),
      slots_(slot_memory_.As<Slot>()),
      filter_(FilterWords(max_rows)),
      rows_left_(max_rows) {
  PreferHugePages(slot_memory_);
  std::ranges::fill(slots_, Slot{0, kEmpty});
  if (is_exact_) return;
  key_rows_.resize(slots_.size());
  for (const Part& part : parts_) {
    keys_.columns.emplace_back(part.type);
  }
}

void KeyIndex::Hash(Keys keys, Hits& hits) const {
  hits.hashes.assign(keys[0]->size, 0);
  hits.rows.resize(keys[0]->size);
  std::iota(hits.rows.begin(), hits.rows.end(), 0);
  for (size_t i = 0; i < keys.size(); ++i) {
    MixColumn(*keys[i], hits.hashes);
    if (parts_[i].matches_null || keys[i]->nulls.empty()) continue;
    std::erase_if(hits.rows, [&](uint32_t row) { return keys[i]->IsNull(row); });
  }
}

bool KeyIndex::IsEmpty(size_t slot) const {
  return std::atomic_ref(slots_[slot].state).load(std::memory_order_relaxed) == kEmpty;
}

template <typename HoldsKey>
size_t KeyIndex::Probe(uint64_t hash, HoldsKey holds_key) const {
  size_t slot = Scale(hash, slots_.size());
  while (!IsEmpty(slot) && !(slots_[slot].hash == hash && holds_key(slot))) {
    if (++slot == slots_.size()) slot = 0;
  }
  return slot;
}

size_t KeyIndex::Probe(Keys keys, uint32_t row, uint64_t hash) const {
  return Probe(
      hash, [&](size_t slot) { return is_exact_ || IsSameKey(keys, row, keys_, key_rows_[slot]); });
}

bool KeyIndex::Add(Keys keys) {
  Hits added;
  Hash(keys, added);

  const std::lock_guard lock(mutex_);
  const size_t count = keys[0]->size;
  if (count > rows_left_) return false;
  rows_left_ -= count;
  for (size_t i = 0; i < keys_.columns.size(); ++i) {
    keys_.columns[i].AppendRange(*keys[i], 0, count);
  }
  for (const uint32_t row : added.rows) {
    const uint64_t ahead = added.hashes[std::min(row + kLookAhead, count - 1)];
    __builtin_prefetch(&slots_[Scale(ahead, slots_.size())]);
    __builtin_prefetch(&filter_[Scale(ahead, filter_.size())]);

    const uint64_t hash = added.hashes[row];
    const size_t slot = Probe(keys, row, hash);
    size_ += slots_[slot].state == kEmpty ? 1 : 0;
    slots_[slot] = {hash, kUnassigned};
    filter_[Scale(hash, filter_.size())] |= FilterBits(hash);
    if (!is_exact_) key_rows_[slot] = keys_.size + row;
  }
  keys_.size += count;
  return true;
}

void KeyIndex::Find(Keys keys, Hits& hits) const {
  Hash(keys, hits);
  const uint64_t* hashes = hits.hashes.data();
  if (filter_.size() > kCachedFilterWords) {
    for (const uint64_t hash : hits.hashes) {
      __builtin_prefetch(&filter_[Scale(hash, filter_.size())], 0, 2);
    }
  }
  uint32_t* rows = hits.rows.data();
  size_t candidates = 0;
  for (const uint32_t row : hits.rows) {
    const uint64_t bits = FilterBits(hashes[row]);
    rows[candidates] = row;
    candidates += (filter_[Scale(hashes[row], filter_.size())] & bits) == bits ? 1 : 0;
  }

  hits.slots.clear();
  for (size_t i = 0; i < candidates; ++i) {
    const uint64_t ahead = hashes[rows[std::min(i + kLookAhead, candidates - 1)]];
    __builtin_prefetch(&slots_[Scale(ahead, slots_.size())]);

    const size_t slot = Probe(hashes[rows[i]], [](size_t) { return true; });
    if (IsEmpty(slot)) continue;
    rows[hits.slots.size()] = rows[i];
    hits.slots.push_back(slot);
  }
  hits.rows.resize(hits.slots.size());
  if (!is_exact_) CompareKeys(keys, hits);
}

// The stored keys are gathered first, so that their cache misses overlap.
void KeyIndex::CompareKeys(Keys keys, Hits& hits) const {
  std::vector<uint32_t> stored_rows(hits.slots.size());
  std::ranges::transform(hits.slots, stored_rows.begin(), [&](size_t i) { return key_rows_[i]; });
  Batch stored = keys_.EmptyCopy();
  stored.AppendRows(keys_, stored_rows);

  size_t kept = 0;
  for (size_t i = 0; i < stored.size; ++i) {
    const uint32_t row = hits.rows[i];
    const bool is_same = IsSameKey(keys, row, stored, i);
    const size_t slot = is_same ? hits.slots[i] : Probe(keys, row, hits.hashes[row]);
    if (!is_same && IsEmpty(slot)) continue;
    hits.rows[kept] = row;
    hits.slots[kept++] = slot;
  }
  hits.rows.resize(kept);
  hits.slots.resize(kept);
}

bool KeyIndex::Assign(size_t slot, uint64_t number) {
  const std::atomic_ref state(slots_[slot].state);
  return state.exchange(kFirstNumber + number, std::memory_order_relaxed) == kUnassigned;
}

}  // namespace bayou::engine
