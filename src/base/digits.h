// Decimal digits for code that spells a value of every row, where a format string costs too much.

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace bayou {

// The most digits of a uint64_t.
inline constexpr size_t kMaxDigits = 20;

// Writes `number`, after zeros if it has fewer than `width` digits. Returns the end.
inline char* WriteDigits(uint64_t number, size_t width, char* out) {
  static constexpr std::array<uint64_t, kMaxDigits> kPowersOfTen = [] {
    std::array<uint64_t, kMaxDigits> powers{1};
    for (size_t i = 1; i < powers.size(); ++i) {
      powers[i] = powers[i - 1] * 10;
    }
    return powers;
  }();
  size_t count = std::max<size_t>(width, 1);
  while (count < kMaxDigits && number >= kPowersOfTen[count]) {
    ++count;
  }

  char* const end = out + count;
  for (char* digit = end; digit != out; number /= 10) {
    *--digit = static_cast<char>('0' + number % 10);
  }
  return end;
}

}  // namespace bayou
