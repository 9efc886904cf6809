// Rounding, bases, and the functions of real numbers.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numbers>

#include "base/text.h"
#include "engine/kernels/decimal.h"
#include "engine/kernels/row.h"

namespace bayou::engine {
namespace {

// Spark rounds the decimal that a double prints as, not its binary value.
double RoundReal(double number, int64_t places, Rounding rounding) {
  if (!std::isfinite(number)) return number;
  // Scaling errs by far less than this margin, so away from a tie it picks the same neighbour.
  constexpr double kMargin = 1e-3;
  if (places >= 0 && places <= 15) {
    const auto power = static_cast<double>(TenTo(static_cast<int>(places)));
    const double scaled = number * power;
    const double nearest = std::nearbyint(scaled);
    if (std::abs(scaled) < 1e11 && std::abs(scaled - nearest) < 0.5 - kMargin) {
      return nearest / power + 0.0;
    }
  }
  return BigDecimal::FromDouble(number).Round(places, rounding).ToDouble();
}

template <Rounding kRounding>
void Round(Row& row) {
  const int64_t places = row[1].integer();
  const Target result = row.result();
  if (row[0].type().is_floating())
    return result.SetReal(RoundReal(row[0].real(), places, kRounding));

  Decimal number = Decimal::Of(row[0]);
  if (int64_t dropped = number.scale - places; dropped > 0) {
    if (dropped > DataType::kMaxPrecision) {
      // Far below one half, only the sign counts.
      number.unscaled = (number.unscaled > 0) - (number.unscaled < 0);
      dropped = 1;
    }
    number.unscaled = DivideRounding(number.unscaled, TenTo(static_cast<int>(dropped)), kRounding);
    number.unscaled *=
        TenTo(static_cast<int>(std::clamp<int64_t>(-places, 0, DataType::kMaxPrecision)));
    number.scale = static_cast<int>(std::max<int64_t>(places, 0));
  }
  if (result.type().is_integral()) return SetIntegerOrFail(number.unscaled, result);
  SetDecimalOrFail(Rescale(number, result.type()), result);
}

// A real number becomes a BIGINT as in Java: NaN is 0, and the rest saturates.
template <Rounding kRounding>
void FloorOrCeiling(Row& row) {
  if (row.size() == 2) return Round<kRounding>(row);
  const double whole =
      kRounding == Rounding::kFloor ? std::floor(row[0].real()) : std::ceil(row[0].real());
  if (std::isnan(whole)) return row.result().SetInteger(0);
  row.result().SetInteger(whole >= 0x1p63 ? INT64_MAX
                                          : static_cast<int64_t>(std::max(whole, -0x1p63)));
}

template <double (*kFunction)(double)>
void OfReal(Row& row) {
  row.result().SetReal(kFunction(row[0].real()));
}

template <double (*kFunction)(double)>
void Reciprocal(Row& row) {
  row.result().SetReal(1 / kFunction(row[0].real()));
}

// NULL at or below `kBound`.
template <double (*kFunction)(double), int kBound = 0>
void Logarithm(Row& row) {
  if (!(row[0].real() <= kBound)) OfReal<kFunction>(row);
}

void LogarithmToBase(Row& row) {
  if (row[0].real() <= 0 || row[1].real() <= 0) return;
  row.result().SetReal(std::log(row[1].real()) / std::log(row[0].real()));
}

double Log2(double x) { return std::log(x) / std::numbers::ln2; }
// In doubles, the C library misses the roots of whole cubes.
double CubeRoot(double x) { return static_cast<double>(std::cbrt(static_cast<long double>(x))); }
double Degrees(double x) { return x * (180 / std::numbers::pi); }
double Radians(double x) { return x * (std::numbers::pi / 180); }

void Sign(Row& row) {
  const double x =
      row[0].type().is_floating() ? row[0].real() : static_cast<double>(row[0].integer());
  row.result().SetReal(x > 0 ? 1 : x < 0 ? -1 : x);
}

void Power(Row& row) {
  const double base = row[0].real();
  const double exponent = row[1].real();
  // C gives 1 for these, and Java NaN.
  const bool undefined = std::isnan(exponent) || (std::abs(base) == 1 && std::isinf(exponent));
  row.result().SetReal(undefined ? NAN : std::pow(base, exponent));
}

void Hypot(Row& row) { row.result().SetReal(std::hypot(row[0].real(), row[1].real())); }
void Atan2(Row& row) { row.result().SetReal(std::atan2(row[0].real() + 0.0, row[1].real() + 0.0)); }

void NanVl(Row& row) {
  if (!row[0].is_null()) row.result().Copy(std::isnan(row[0].real()) ? row[1] : row[0]);
}

void Factorial(Row& row) {
  constexpr int64_t kLargest = 20;
  if (row[0].integer() < 0 || row[0].integer() > kLargest) return;
  int64_t product = 1;
  for (int64_t factor = 2; factor <= row[0].integer(); ++factor) {
    product *= factor;
  }
  row.result().SetInteger(product);
}

void WidthBucket(Row& row) {
  const double value = row[0].real();
  const double from = row[1].real();
  const double to = row[2].real();
  const int64_t count = row[3].integer();
  if (count <= 0 || count == INT64_MAX || std::isnan(value) || from == to) return;
  if (!std::isfinite(from) || !std::isfinite(to)) return;
  if (from < to ? value < from : value > from) return row.result().SetInteger(0);
  if (from < to ? value >= to : value <= to) return row.result().SetInteger(count + 1);
  row.result().SetInteger(
      static_cast<int64_t>(static_cast<double>(count) * (value - from) / (to - from)) + 1);
}

std::string InBase(uint64_t number, int64_t base) {
  char digits[64];
  return ToUpper(
      {digits, std::to_chars(digits, std::end(digits), number, static_cast<int>(base)).ptr});
}

// A positive base to convert to takes the number as unsigned.
void ConvertBase(Row& row) {
  const int64_t from = row[1].integer();
  const int64_t to = row[2].integer();
  std::string_view text = TrimBlanks(row[0].text());
  if (from < 2 || from > 36 || std::abs(to) < 2 || std::abs(to) > 36 || text.empty()) return;
  bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);

  uint64_t number = 0;
  if (std::from_chars(text.begin(), text.end(), number, static_cast<int>(from)).ec ==
      std::errc::result_out_of_range) {
    Fail("ARITHMETIC_OVERFLOW", "The number '{}' does not fit 64 bits.", row[0].text());
  }
  const bool top_bit = number >> 63;
  if (negative && to > 0) number = top_bit ? UINT64_MAX : -number;
  if (top_bit && to < 0) {
    number = -number;
    negative = true;
  }
  row.result().SetText((negative && to < 0 ? "-" : "") + InBase(number, std::abs(to)));
}

void Bin(Row& row) { row.result().SetText(InBase(row[0].integer(), 2)); }

constexpr Kernel kKernels[] = {
    {"round", Round<Rounding::kHalfUp>},
    {"bround", Round<Rounding::kHalfEven>},
    {"floor", FloorOrCeiling<Rounding::kFloor>},
    {"ceil", FloorOrCeiling<Rounding::kCeiling>},
    {"rint", OfReal<std::nearbyint>},
    {"sign", Sign},
    {"pow", Power},
    {"sqrt", OfReal<std::sqrt>},
    {"cbrt", OfReal<CubeRoot>},
    {"hypot", Hypot},
    {"exp", OfReal<std::exp>},
    {"expm1", OfReal<std::expm1>},
    {"ln", Logarithm<std::log>},
    {"log", LogarithmToBase},
    {"log10", Logarithm<std::log10>},
    {"log2", Logarithm<Log2>},
    {"log1p", Logarithm<std::log1p, -1>},
    {"sin", OfReal<std::sin>},
    {"cos", OfReal<std::cos>},
    {"tan", OfReal<std::tan>},
    {"cot", Reciprocal<std::tan>},
    {"sec", Reciprocal<std::cos>},
    {"csc", Reciprocal<std::sin>},
    {"asin", OfReal<std::asin>},
    {"acos", OfReal<std::acos>},
    {"atan", OfReal<std::atan>},
    {"atan2", Atan2},
    {"sinh", OfReal<std::sinh>},
    {"cosh", OfReal<std::cosh>},
    {"tanh", OfReal<std::tanh>},
    {"asinh", OfReal<std::asinh>},
    {"acosh", OfReal<std::acosh>},
    {"atanh", OfReal<std::atanh>},
    {"degrees", OfReal<Degrees>},
    {"radians", OfReal<Radians>},
    {"nanvl", NanVl, Kernel::kSeesNulls},
    {"factorial", Factorial},
    {"width_bucket", WidthBucket},
    {"conv", ConvertBase},
    {"bin", Bin},
};

}  // namespace

Kernels MathKernels() { return kKernels; }

}  // namespace bayou::engine
