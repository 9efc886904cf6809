#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/buffer.h"

namespace bayou::engine {

// Finds the places of a few bytes in some text, from left to right. It lists those of a whole
// stretch at once, which spares the processor a guess at each. Buffer::kPadding bytes after the
// text must be readable.
class ByteFinder {
 public:
  using Wanted = std::array<char, 5>;

  ByteFinder(std::string_view text, Wanted wanted)
      : listed_end_(text.data()), end_(text.data() + text.size()), wanted_(wanted) {
    ListStretch();
  }
  ByteFinder(const ByteFinder&) = delete;
  ByteFinder& operator=(const ByteFinder&) = delete;

  // The first wanted byte from `place` on, or the text's end. `place` never moves back.
  const char* Next(const char* place) {
    while (true) {
      while (*next_ < place) {
        ++next_;
      }
      if (*next_ < listed_end_ || listed_end_ == end_) return std::min(*next_, end_);
      ListStretch();
    }
  }

 private:
  static constexpr size_t kWord = 64;
  static constexpr size_t kStretch = 16 * kWord;
  static constexpr int kAtOnce = 8;
  static_assert(kWord <= Buffer::kPadding);

  // Bit i is for `bytes[i]`.
  uint64_t Mask(const char* bytes) const {
    uint64_t mask = 0;
#ifdef __SSE2__
    for (size_t i = 0; i < kWord; i += sizeof(__m128i)) {
      const __m128i some = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + i));
      const auto equals = [&](size_t k) { return _mm_cmpeq_epi8(some, _mm_set1_epi8(wanted_[k])); };
      const __m128i found = equals(0) | equals(1) | equals(2) | equals(3) | equals(4);
      mask |= static_cast<uint64_t>(_mm_movemask_epi8(found)) << i;
    }
#else
    for (size_t i = 0; i < kWord; ++i) {
      mask |= static_cast<uint64_t>(std::ranges::count(wanted_, bytes[i]) > 0) << i;
    }
#endif
    return mask;
  }

  void ListStretch() {
    const char* word = listed_end_;
    listed_end_ += std::min<size_t>(kStretch, end_ - word);
    const char** last = places_.data();
    for (; word < listed_end_; word += kWord) {
      // Several at a time, with no test between them. What is written in vain is overwritten.
      for (uint64_t mask = Mask(word); mask != 0;) {
#pragma GCC unroll 8
        for (int i = 0; i < kAtOnce; ++i) {
          *last = word + std::countr_zero(mask | uint64_t{1} << (kWord - 1));
          last += mask != 0 ? 1 : 0;
          mask &= mask - 1;
        }
      }
    }
    *last = end_;
    next_ = places_.data();
  }

  const char* listed_end_;
  const char* const end_;
  const Wanted wanted_;
  std::array<const char*, kStretch + 1> places_;  // Those of a stretch, and then `end_`.
  const char* const* next_ = nullptr;
};

}  // namespace bayou::engine
