#include "engine/kernels/decimal.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/interval_text.h"
#include "base/text.h"

namespace bayou::engine {
namespace {

constexpr int kDigitsPerWord = 19;

UInt128 Magnitude(Int128 number) { return number < 0 ? -static_cast<UInt128>(number) : number; }

// An unsigned integer of 256 bits, which holds the product of any two decimals.
struct Wide {
  UInt128 high = 0;
  UInt128 low = 0;

  friend auto operator<=>(const Wide&, const Wide&) = default;

  Wide operator+(Wide other) const {
    const UInt128 sum = low + other.low;
    return {high + other.high + (sum < low), sum};
  }
  Wide operator-(Wide other) const {
    return {high - other.high - (low < other.low), low - other.low};
  }
};

Wide Product(UInt128 left, UInt128 right) {
  const auto lower = [](UInt128 number) -> UInt128 { return static_cast<uint64_t>(number); };
  Wide product{(left >> 64) * (right >> 64), lower(left) * lower(right)};
  for (const UInt128 cross : {(left >> 64) * lower(right), lower(left) * (right >> 64)}) {
    product = product + Wide{cross >> 64, cross << 64};
  }
  return product;
}

// The quotient and the remainder.
std::pair<Wide, Wide> DivideWide(Wide dividend, Wide divisor) {
  if (dividend.high == 0 && divisor.high == 0) {
    const UInt128 quotient = dividend.low / divisor.low;
    return {{0, quotient}, {0, dividend.low - quotient * divisor.low}};
  }
  if (divisor.high == 0 && divisor.low >> 64 == 0) {
    const UInt128 upper = dividend.high % divisor.low << 64 | dividend.low >> 64;
    const UInt128 lower = upper % divisor.low << 64 | static_cast<uint64_t>(dividend.low);
    return {{dividend.high / divisor.low, upper / divisor.low << 64 | lower / divisor.low},
            {0, lower % divisor.low}};
  }
  Wide quotient;
  Wide remainder;
  for (int bit = 0; bit < 256; ++bit) {
    remainder = remainder + remainder + Wide{0, dividend.high >> 127};
    dividend = dividend + dividend;
    quotient = quotient + quotient;
    if (remainder >= divisor) {
      remainder = remainder - divisor;
      quotient.low |= 1;
    }
  }
  return {quotient, remainder};
}

// The magnitude of `number` at a scale that is at most 38 higher.
Wide AtScale(Decimal number, int scale) {
  return Product(Magnitude(number.unscaled), TenTo(scale - number.scale));
}

std::optional<Int128> Narrow(Wide magnitude, bool negative, int precision) {
  if (magnitude >= Wide{0, static_cast<UInt128>(TenTo(precision))}) return std::nullopt;
  return negative ? -static_cast<Int128>(magnitude.low) : static_cast<Int128>(magnitude.low);
}

// `scale` is at least that of `type`.
std::optional<Int128> Finish(Wide magnitude, bool negative, int scale, const DataType& type) {
  for (int excess = scale - type.scale(); excess > 0; excess -= kDigitsPerWord) {
    const UInt128 divisor = TenTo(std::min(excess, kDigitsPerWord));
    // Half up depends on the first dropped digit alone, so the earlier steps may truncate.
    if (excess <= kDigitsPerWord) magnitude = magnitude + Wide{0, divisor / 2};
    magnitude = DivideWide(magnitude, {0, divisor}).first;
  }
  return Narrow(magnitude, negative, type.precision());
}

}  // namespace

Int128 TenTo(int exponent) {
  static constexpr auto kPowers = [] {
    std::array<Int128, DataType::kMaxPrecision + 1> powers{};
    for (size_t i = 0; i < powers.size(); ++i) {
      powers[i] = PowerOfTen(static_cast<int>(i));
    }
    return powers;
  }();
  return kPowers[exponent];
}

Int128 DivideRounding(Int128 dividend, Int128 divisor, Rounding rounding) {
  const bool negative = (dividend < 0) != (divisor < 0);
  const UInt128 top = Magnitude(dividend);
  const UInt128 bottom = Magnitude(divisor);
  UInt128 quotient = (top | bottom) >> 64 == 0
                         ? static_cast<uint64_t>(top) / static_cast<uint64_t>(bottom)
                         : top / bottom;
  if (const UInt128 rest = top - quotient * bottom; rest != 0) {
    const int dropped = (rest > bottom - rest) - (rest < bottom - rest);
    quotient += RoundsAway(rounding, dropped, negative, quotient & 1);
  }
  return negative ? -static_cast<Int128>(quotient) : static_cast<Int128>(quotient);
}

double ToDouble(Decimal number) {
  // A division rounds correctly when both of its operands are exact.
  constexpr int kLargestExactPower = 22;
  if (Magnitude(number.unscaled) >> 53 == 0 && number.scale <= kLargestExactPower) {
    return static_cast<double>(number.unscaled) / static_cast<double>(TenTo(number.scale));
  }
  return BigDecimal::FromUnscaled(number.unscaled, number.scale).ToDouble();
}

BigDecimal ToBigDecimal(Cell number) {
  if (number.type().is_floating()) return BigDecimal::FromDouble(number.real());
  const Decimal exact = Decimal::Of(number);
  return BigDecimal::FromUnscaled(exact.unscaled, exact.scale);
}

std::optional<Int128> Rescale(Decimal number, const DataType& type) {
  if (number.scale <= type.scale()) {
    return Narrow(AtScale(number, type.scale()), number.unscaled < 0, type.precision());
  }
  const Int128 rounded =
      DivideRounding(number.unscaled, TenTo(number.scale - type.scale()), Rounding::kHalfUp);
  return Narrow({0, Magnitude(rounded)}, rounded < 0, type.precision());
}

std::optional<Int128> Add(Decimal left, Decimal right, const DataType& type) {
  const int scale = std::max(left.scale, right.scale);
  const Wide first = AtScale(left, scale);
  const Wide second = AtScale(right, scale);
  const bool negative = left.unscaled < 0;
  if (negative == (right.unscaled < 0)) return Finish(first + second, negative, scale, type);
  if (first >= second) return Finish(first - second, negative, scale, type);
  return Finish(second - first, !negative, scale, type);
}

std::optional<Int128> Multiply(Decimal left, Decimal right, const DataType& type) {
  return Finish(Product(Magnitude(left.unscaled), Magnitude(right.unscaled)),
                (left.unscaled < 0) != (right.unscaled < 0), left.scale + right.scale, type);
}

std::optional<Int128> Divide(Decimal left, Decimal right, const DataType& type) {
  const int shift = type.scale() + right.scale - left.scale;
  // A dividend that leaves 128 bits in the first step gives a quotient of more than 38 digits.
  const Wide raised = Product(Magnitude(left.unscaled), TenTo(std::max(shift - 38, 0)));
  if (raised.high != 0) return std::nullopt;
  const Wide dividend = Product(raised.low, TenTo(std::clamp(shift, 0, 38)));
  const Wide divisor = Product(Magnitude(right.unscaled), TenTo(std::max(-shift, 0)));

  auto [quotient, remainder] = DivideWide(dividend, divisor);
  if (remainder >= divisor - remainder) quotient = quotient + Wide{0, 1};
  return Narrow(quotient, (left.unscaled < 0) != (right.unscaled < 0), type.precision());
}

std::optional<Int128> Quotient(Decimal left, Decimal right) {
  const int scale = std::max(left.scale, right.scale);
  return Narrow(DivideWide(AtScale(left, scale), AtScale(right, scale)).first,
                (left.unscaled < 0) != (right.unscaled < 0), DataType::kMaxPrecision);
}

std::optional<Int128> Remainder(Decimal left, Decimal right, const DataType& type) {
  const int scale = std::max(left.scale, right.scale);
  return Finish(DivideWide(AtScale(left, scale), AtScale(right, scale)).second, left.unscaled < 0,
                scale, type);
}

void SetDecimalOrFail(std::optional<Int128> unscaled, Target target) {
  if (!unscaled) {
    Fail("NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION",
         "A result does not fit {}. The try_ functions give NULL instead.",
         ToUpper(target.type().ToString()));
  }
  target.SetDecimal(*unscaled);
}

bool HoldsInteger(const DataType& type, Int128 number) {
  switch (type.id()) {
    case TypeId::kByte:
      return number == static_cast<int8_t>(number);
    case TypeId::kShort:
      return number == static_cast<int16_t>(number);
    case TypeId::kInteger:
    case TypeId::kDate:
    case TypeId::kYearMonthInterval:
      return number == static_cast<int32_t>(number);
    default:
      return number == static_cast<int64_t>(number);
  }
}

void SetIntegerOrFail(Int128 number, Target target) {
  if (!HoldsInteger(target.type(), number)) {
    Fail(IsInterval(target.type()) ? "INTERVAL_ARITHMETIC_OVERFLOW" : "ARITHMETIC_OVERFLOW",
         "A result does not fit {}. The try_ functions give NULL instead.",
         ToUpper(target.type().ToString()));
  }
  target.SetInteger(static_cast<int64_t>(number));
}

}  // namespace bayou::engine
