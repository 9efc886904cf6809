#include "base/value.h"

#include <algorithm>
#include <cmath>

#include "base/digits.h"

namespace bayou {

std::weak_ordering Compare(const Value& left, const Value& right) {
  const auto* left_number = std::get_if<double>(&left);
  const auto* right_number = std::get_if<double>(&right);
  if (left_number && right_number && (std::isnan(*left_number) || std::isnan(*right_number))) {
    return std::isnan(*left_number) <=> std::isnan(*right_number);
  }
  if (left < right) return std::weak_ordering::less;
  return right < left ? std::weak_ordering::greater : std::weak_ordering::equivalent;
}

std::string SpellDecimal(Int128 unscaled, int scale) {
  // Dividing 128 bits is slow, so the digits come in at most two runs that each fit in 64.
  constexpr int kLowDigits = 19;
  constexpr UInt128 kLowLimit = PowerOfTen(kLowDigits);
  const UInt128 magnitude = unscaled < 0 ? -static_cast<UInt128>(unscaled) : unscaled;

  char text[2 * kMaxDigits + 2];
  char* end = text;
  if (unscaled < 0) *end++ = '-';
  if (magnitude < kLowLimit) {
    end = WriteDigits(static_cast<uint64_t>(magnitude), scale + 1, end);
  } else {
    const int high_digits = std::max(scale + 1 - kLowDigits, 0);
    end = WriteDigits(static_cast<uint64_t>(magnitude / kLowLimit), high_digits, end);
    end = WriteDigits(static_cast<uint64_t>(magnitude % kLowLimit), kLowDigits, end);
  }
  if (scale == 0) return {text, end};

  std::copy_backward(end - scale, end, end + 1);
  end[-scale] = '.';
  return {text, end + 1};
}

}  // namespace bayou
