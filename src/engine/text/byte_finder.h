#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/buffer.h"

namespace bayou::engine {

// Finds the places of a few bytes in some text, from left to right. It looks at a window of the
// text at once, which serves several calls. Buffer::kPadding bytes after the text must be readable.
class ByteFinder {
 public:
  using Wanted = std::array<char, 5>;

  ByteFinder(std::string_view text, Wanted wanted)
      : end_(text.end()), wanted_(wanted), window_(text.begin()), mask_(Mask(window_)) {}

  // The next wanted byte, or the text's end.
  const char* Take() {
    while (mask_ == 0) {
      if (end_ - window_ <= kWindow) return end_;
      window_ += kWindow;
      mask_ = Mask(window_);
    }
    const char* found = window_ + std::countr_zero(mask_);
    mask_ &= mask_ - 1;
    return std::min(found, end_);
  }

  // The same, from `place` on, which lies beyond all that were taken.
  const char* TakeFrom(const char* place) {
    if (place - window_ >= kWindow) {
      window_ = place;
      mask_ = Mask(place);
    } else {
      mask_ &= ~uint64_t{0} << (place - window_);
    }
    return Take();
  }

 private:
  static constexpr ptrdiff_t kWindow = 64;
  static_assert(kWindow <= Buffer::kPadding);

  // Bit i is for `bytes[i]`.
  uint64_t Mask(const char* bytes) const {
    uint64_t mask = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
    for (size_t i = 0; i < kWindow; i += sizeof(__m128i)) {
      const __m128i some = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + i));
      const auto equals = [&](size_t k) { return _mm_cmpeq_epi8(some, _mm_set1_epi8(wanted_[k])); };
      const __m128i found = equals(0) | equals(1) | equals(2) | equals(3) | equals(4);
      mask |= static_cast<uint64_t>(_mm_movemask_epi8(found)) << i;
    }
#else
    for (size_t i = 0; i < kWindow; ++i) {
      mask |= static_cast<uint64_t>(std::ranges::count(wanted_, bytes[i]) > 0) << i;
    }
#endif
    return mask;
  }

  const char* end_;
  Wanted wanted_;
  const char* window_;
  uint64_t mask_;
};

}  // namespace bayou::engine
