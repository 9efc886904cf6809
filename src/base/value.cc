#include "base/value.h"

#include <algorithm>
#include <cmath>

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
  UInt128 rest = unscaled < 0 ? -static_cast<UInt128>(unscaled) : unscaled;
  std::string text;
  for (int digits = 0; rest != 0 || digits <= scale; ++digits) {
    if (digits == scale && scale > 0) text += '.';
    text += static_cast<char>('0' + rest % 10);
    rest /= 10;
  }
  if (unscaled < 0) text += '-';
  std::ranges::reverse(text);
  return text;
}

}  // namespace bayou
