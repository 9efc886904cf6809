// Numbers as Spark reads and prints them.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/value.h"

namespace bayou {

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }

// `text` without the spaces and control characters at its ends, which every cast ignores.
std::string_view TrimBlanks(std::string_view text);

// An optional sign and digits.
std::optional<int64_t> ParseInteger(std::string_view text);

// Java's syntax, and Spark's words for NaN and the infinities. Too large a number is infinite.
std::optional<double> ParseDouble(std::string_view text);
std::optional<float> ParseFloat(std::string_view text);

// As Java prints them: "100.0", "1.0E-4", "NaN".
std::string SpellDouble(double number);
std::string SpellFloat(float number);

enum class Rounding { kHalfUp, kHalfEven, kDown, kFloor, kCeiling };

// Whether dropping digits must raise the magnitude of what is kept. `dropped` is negative, zero or
// positive as those digits, which are not all zero, are below, at or above one half.
bool RoundsAway(Rounding rounding, int dropped, bool negative, bool kept_is_odd);

// A decimal number of any size: digits times ten to the power of minus scale.
struct BigDecimal {
  bool negative = false;
  // Without leading zeros, so empty for zero.
  std::string digits;
  int64_t scale = 0;

  // A sign, digits with an optional point, and an optional exponent.
  static std::optional<BigDecimal> Parse(std::string_view text);
  // The shortest decimal that reads back as the finite `number`.
  static BigDecimal FromDouble(double number);
  static BigDecimal FromUnscaled(Int128 unscaled, int scale);

  // Drops the digits after the first `places` behind the point, if there are any.
  BigDecimal Round(int64_t places, Rounding rounding) const;

  // Rounds half up. Empty if DECIMAL(precision, new_scale) cannot hold it.
  std::optional<Int128> ToUnscaled(int precision, int new_scale) const;
  double ToDouble() const;

  // The digits before the point, empty if they are zero, and the first `places` behind it.
  std::string WholeDigits() const;
  std::string FractionDigits(int64_t places) const;
};

}  // namespace bayou
