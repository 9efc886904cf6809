#pragma once

#include <cstddef>
#include <cstdint>

#include "base/buffer.h"
#include "parquet/format/values.h"

namespace bayou::parquet {

// Numbers distinct values in the order in which they come. It tells them apart bit for bit.
class Dictionary {
 public:
  // Starts from the values of a dictionary page, or from none. It must come first.
  void Reset(const Values& values);

  // Sets the index of each value, and adds those that are new.
  void Encode(const Values& values, uint32_t* indices);

  Values values() const { return values_.view(); }
  size_t size() const { return values_.count(); }
  size_t ByteSize() const { return values_.bytes().size(); }
  size_t MemoryUsed() const { return values_.MemoryUsed() + slots_.capacity(); }

 private:
  template <typename Keys>
  void EncodeWith(const Values& values, uint32_t* indices);
  template <typename Keys>
  void Rebuild(size_t slot_count);

  ValueBuffer values_;
  Buffer slots_;  // Of a hash table, which is built on first use.
};

}  // namespace bayou::parquet
