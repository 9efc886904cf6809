#include "parquet/write/dictionary_trial.h"

#include <cmath>
#include <cstring>

#include "parquet/write/page_encoder.h"
#include "parquet/write/value_keys.h"

namespace bayou::parquet {
namespace {

// Linear counting with this many bits is within about 1% up to 300,000 values.
constexpr size_t kBits = 1 << 16;
constexpr size_t kDictionaryPageOverhead = 24;
// More entries than this are not held back for the sake of a few values among them.
constexpr size_t kSparseEntries = 32 << 10;

}  // namespace

void DictionaryTrial::Add(const Entries& entries) {
  entry_count_ += entries.count;
  value_count_ += entries.values.count;
  plain_size_ += entries.values.PlainSize();
  if (bits_.empty()) std::memset(bits_.Extend(kBits / 8), 0, kBits / 8);

  WithKeys(entries.values.width, [&]<typename Keys>(Keys) {
    const Values values = entries.values;
    const size_t length_size = values.width == 0 ? kLengthSize : 0;
    uint32_t* words = bits_.As<uint32_t>().data();
    size_t set_bits = 0;
    size_t size_of_new = 0;
    for (size_t i = 0; i < values.count; ++i) {
      const size_t bit = Mix(Keys::Hash(Keys::At(values, i)), 0) % kBits;
      const size_t is_new = ~words[bit / 32] >> bit % 32 & 1;
      words[bit / 32] |= 1U << bit % 32;
      set_bits += is_new;
      size_of_new += is_new * (length_size + values.At(i).size());
    }
    set_bits_ += set_bits;
    size_of_new_ += size_of_new;
  });
}

double DictionaryTrial::DistinctCount() const {
  return -double{kBits} * std::log1p(-static_cast<double>(set_bits_) / (kBits + 1));
}

size_t DictionaryTrial::DictionarySize() const {
  if (set_bits_ == 0) return 0;
  return static_cast<size_t>(DistinctCount() * size_of_new_ / set_bits_);
}

// Values compress by a quarter or so, and indices hardly at all. A tenth allows for the estimate.
bool DictionaryTrial::Pays() const {
  if (entry_count_ > kSparseEntries && entry_count_ > plain_size_) return true;
  const size_t index_size = value_count_ * IndexWidth(std::lround(DistinctCount())) / 8;
  return kDictionaryPageOverhead + DictionarySize() * 11 / 10 + index_size * 4 / 3 < plain_size_;
}

}  // namespace bayou::parquet
