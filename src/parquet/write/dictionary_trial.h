#pragma once

#include <cstddef>

#include "base/buffer.h"
#include "parquet/format/entries.h"

namespace bayou::parquet {

// Estimates what a dictionary of some entries would cost, for a fraction of the time and memory
// that building it takes. It counts distinct values by the bits that their hashes set.
class DictionaryTrial {
 public:
  void Add(const Entries& entries);

  // Whether the dictionary and the indices would be smaller than the values themselves.
  bool Pays() const;
  size_t DictionarySize() const;

 private:
  double DistinctCount() const;

  Buffer bits_;
  size_t set_bits_ = 0;
  size_t size_of_new_ = 0;  // Of the values that set a bit.

  size_t entry_count_ = 0;
  size_t value_count_ = 0;
  size_t plain_size_ = 0;
};

}  // namespace bayou::parquet
