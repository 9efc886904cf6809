#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <variant>

namespace bayou {

__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;

// One value of a primitive type, which is known from elsewhere:
//   monostate  NULL
//   int64_t    boolean (0 or 1), the integers, date, the timestamps and the intervals
//   Int128     decimal, unscaled
//   double     float and double
//   string     string and binary
using Value = std::variant<std::monostate, int64_t, Int128, double, std::string>;

inline bool IsNull(const Value& value) { return std::holds_alternative<std::monostate>(value); }

// Orders two values of one type as Spark does: NULL first, strings by their bytes, -0.0 equal to
// 0.0, and NaN equal to itself and above every number.
std::weak_ordering Compare(const Value& left, const Value& right);

// 10 to the power of `exponent`, from 0 to 38.
constexpr Int128 PowerOfTen(int exponent) {
  Int128 power = 1;
  for (int i = 0; i < exponent; ++i) {
    power *= 10;
  }
  return power;
}

// The plain form of a decimal, with exactly `scale` digits after the point: "-0.50".
std::string SpellDecimal(Int128 unscaled, int scale);

}  // namespace bayou
