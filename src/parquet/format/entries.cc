#include "parquet/format/entries.h"

#include <algorithm>
#include <cstring>

#include "parquet/format/bytes.h"

namespace bayou::parquet {

size_t CountLevel(const uint8_t* levels, size_t count, uint8_t level) {
  // A block's count fits in a byte, which lets the compiler keep 16 or more in one register.
  constexpr size_t kBlock = 240;
  size_t total = 0;
  for (size_t start = 0; start < count; start += kBlock) {
    const size_t end = std::min(count, start + kBlock);
    uint8_t matches = 0;
    for (size_t i = start; i < end; ++i) {
      matches += levels[i] == level;
    }
    total += matches;
  }
  return total;
}

size_t Entries::AdvanceByLevels(Position& position, size_t rows) const {
  size_t passed = std::min(rows, count - position.entry);
  size_t end = position.entry + passed;
  if (repetition != nullptr) {
    // No stretch can hold more starts than it has entries, so none passes too many.
    passed = CountLevel(repetition + position.entry, passed, 0);
    while (passed < rows && end < count) {
      const size_t stretch = std::min(rows - passed, count - end);
      passed += CountLevel(repetition + end, stretch, 0);
      end += stretch;
    }
    while (end < count && repetition[end] != 0) {
      ++end;
    }
  }

  const size_t size = end - position.entry;
  position.value +=
      definition == nullptr ? size : CountLevel(definition + position.entry, size, max_definition);
  position.entry = end;
  return passed;
}

Entries LookUp(Entries entries, const Values& dictionary, ValueBuffer& scratch) {
  scratch.Reset(dictionary.width);
  scratch.AppendAt(dictionary, entries.values.AsIndices());
  entries.holds_indices = false;
  entries.values = scratch.view();
  return entries;
}

void EntryBuffer::Clear() {
  count_ = 0;
  repetition_.Clear();
  definition_.Clear();
  values_.Reset(1);
}

void EntryBuffer::Append(const Entries& entries) {
  if (entries.count == 0) return;
  if (count_ == 0) {
    max_definition_ = entries.max_definition;
    holds_indices_ = entries.holds_indices;
    values_.Reset(entries.values.width);
  }

  if (entries.repetition != nullptr) {
    CopyPadded(repetition_.Extend(entries.count), entries.repetition, entries.count);
  }
  if (entries.definition != nullptr) {
    if (definition_.empty()) std::memset(definition_.Extend(count_), max_definition_, count_);
    CopyPadded(definition_.Extend(entries.count), entries.definition, entries.count);
  } else if (!definition_.empty()) {
    std::memset(definition_.Extend(entries.count), max_definition_, entries.count);
  }
  values_.Append(entries.values);
  count_ += entries.count;
}

size_t EntryBuffer::MemoryUsed() const {
  return repetition_.capacity() + definition_.capacity() + values_.MemoryUsed();
}

Entries EntryBuffer::view() const {
  return {.count = count_,
          .repetition = repetition_.empty() ? nullptr : repetition_.data(),
          .definition = definition_.empty() ? nullptr : definition_.data(),
          .max_definition = max_definition_,
          .holds_indices = holds_indices_,
          .values = values_.view()};
}

}  // namespace bayou::parquet
