// The content of a leaf as pages hold it: an entry for each value, NULL or empty list. An entry has
// two levels, and starts a row if its repetition level is 0.

#pragma once

#include <cstddef>
#include <cstdint>

#include "base/buffer.h"
#include "parquet/format/values.h"

namespace bayou::parquet {

// A place between two entries.
struct Position {
  size_t entry = 0;
  size_t value = 0;  // How many of the entries before it have one.
};

// A view.
struct Entries {
  Position end() const { return {count, values.count}; }
  uint8_t DefinitionAt(size_t entry) const {
    return definition != nullptr ? definition[entry] : max_definition;
  }

  Entries Slice(Position from, Position to) const {
    Entries slice = *this;
    slice.count = to.entry - from.entry;
    slice.values = values.Slice(from.value, to.value - from.value);
    if (repetition != nullptr) slice.repetition += from.entry;
    slice.definition = slice.count == slice.values.count ? nullptr : definition + from.entry;
    return slice;
  }

  // Moves past `rows` starts of rows, and on to the next start or the end. Returns how many it
  // passed.
  size_t Advance(Position& position, size_t rows) const {
    if (repetition != nullptr || definition != nullptr) return AdvanceByLevels(position, rows);
    if (rows > count - position.entry) rows = count - position.entry;
    position.entry += rows;
    position.value += rows;
    return rows;
  }

  size_t count = 0;
  const uint8_t* repetition = nullptr;  // Null if the leaf is in no list or map.
  const uint8_t* definition = nullptr;  // Null if every entry has a value.
  uint8_t max_definition = 0;
  bool holds_indices = false;  // Whether `values` are indices into a dictionary.
  Values values;

 private:
  size_t AdvanceByLevels(Position& position, size_t rows) const;
};

// How many of `count` levels are `level`.
size_t CountLevel(const uint8_t* levels, size_t count, uint8_t level);

// The same entries with values in the place of indices. The values are put in `scratch`.
Entries LookUp(Entries entries, const Values& dictionary, ValueBuffer& scratch);

class EntryBuffer {
 public:
  // Removes the entries, and keeps the memory.
  void Clear();
  // All entries must be of one leaf, and hold either values or indices.
  void Append(const Entries& entries);

  size_t count() const { return count_; }
  size_t ValueBytes() const { return count_ == 0 ? 0 : values_.bytes().size(); }
  size_t MemoryUsed() const;
  Entries view() const;
  // For entries that hold indices.
  std::span<uint32_t> indices() { return values_.As<uint32_t>(); }

 private:
  size_t count_ = 0;
  uint8_t max_definition_ = 0;
  bool holds_indices_ = false;
  Buffer repetition_;
  Buffer definition_;  // Empty while every entry has a value.
  ValueBuffer values_;
};

}  // namespace bayou::parquet
