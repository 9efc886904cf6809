#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "base/column.h"

namespace bayou::engine {

// A hash table of distinct keys, each of which may be given one number. Keys are compared bit for
// bit, so they must not be floating-point or nested. First any number of threads add keys, and then
// any number look them up.
class KeyIndex {
 public:
  struct Part {
    DataType type;
    bool matches_null = false;  // Otherwise a key with a NULL here equals none.
  };

  // One column for each part.
  using Keys = std::span<const Column* const>;

  // The outcome of a lookup. A thread reuses one.
  struct Hits {
    std::vector<uint32_t> rows;  // Ascending.
    std::vector<size_t> slots;   // For each of `rows`.
    std::vector<uint64_t> hashes;
  };

  // The bytes needed for `rows` keys that take `key_bytes` together, or nothing if too many.
  static std::optional<size_t> MemoryFor(size_t rows, size_t key_bytes);

  KeyIndex(std::vector<Part> parts, size_t max_rows);

  // Returns false, and adds nothing, if the rows so far would be more than `max_rows`.
  bool Add(Keys keys);
  // How many different keys have been added.
  size_t size() const { return size_; }
  void Find(Keys keys, Hits& hits) const;

  // Returns false if the slot had a number already.
  bool Assign(size_t slot, uint64_t number);
  std::optional<uint64_t> NumberAt(size_t slot) const {
    const uint64_t state = slots_[slot].state;
    return state >= kFirstNumber ? std::optional(state - kFirstNumber) : std::nullopt;
  }

 private:
  enum State : uint64_t { kEmpty, kUnassigned, kFirstNumber };

  struct Slot {
    uint64_t hash;
    uint64_t state;
  };

  // Sets `hits.hashes` for all rows, and `hits.rows` to those that can equal a key.
  void Hash(Keys keys, Hits& hits) const;
  // The slot of the key in `row`, or the empty one where it belongs.
  size_t Probe(Keys keys, uint32_t row, uint64_t hash) const;
  template <typename HoldsKey>
  size_t Probe(uint64_t hash, HoldsKey holds_key) const;
  bool IsEmpty(size_t slot) const;
  // Corrects hits that were found by their hash alone.
  void CompareKeys(Keys keys, Hits& hits) const;

  const std::vector<Part> parts_;
  // Whether equal hashes mean equal keys. If not, the keys are kept to be compared.
  const bool is_exact_;
  Buffer slot_memory_;
  std::span<Slot> slots_;
  std::vector<uint64_t> filter_;  // A Bloom filter, which turns most absent keys away in cache.

  std::mutex mutex_;
  size_t rows_left_;
  size_t size_ = 0;
  Batch keys_;
  std::vector<uint32_t> key_rows_;  // For each slot, where `keys_` has its key.
};

}  // namespace bayou::engine
