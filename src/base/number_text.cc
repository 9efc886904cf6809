#include "base/number_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/text.h"

namespace bayou {
namespace {

// Removes a leading sign, and tells whether it was a minus.
bool TakeSign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

template <typename Real>
std::optional<Real> ParseRealWord(std::string_view word, bool has_sign) {
  const std::string lower = ToLower(word);
  if (lower == "inf" || lower == "infinity") return std::numeric_limits<Real>::infinity();
  if (word == "NaN" || (lower == "nan" && !has_sign)) return std::numeric_limits<Real>::quiet_NaN();
  return std::nullopt;
}

template <typename Real>
std::optional<Real> ParseMagnitude(std::string_view text) {
  if (std::string_view("dDfF").find(text.back()) != std::string_view::npos) text.remove_suffix(1);
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  if (hex && text.find_first_of("pP") == std::string_view::npos) return std::nullopt;
  if (hex) text.remove_prefix(2);

  Real number = 0;
  const auto format = hex ? std::chars_format::hex : std::chars_format::general;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, format);
  if (end != text.end() || error == std::errc::invalid_argument) return std::nullopt;
  if (error != std::errc::result_out_of_range) return number;

  const std::optional<BigDecimal> exact = BigDecimal::Parse(text);
  const bool tiny =
      exact ? std::ssize(exact->digits) <= exact->scale : text.find('-') != std::string_view::npos;
  return tiny ? 0 : std::numeric_limits<Real>::infinity();
}

template <typename Real>
std::optional<Real> ParseReal(std::string_view text) {
  text = TrimBlanks(text);
  const size_t size = text.size();
  const bool negative = TakeSign(text);
  if (text.empty()) return std::nullopt;

  const std::optional<Real> magnitude = IsDigit(text[0]) || text[0] == '.'
                                            ? ParseMagnitude<Real>(text)
                                            : ParseRealWord<Real>(text, text.size() != size);
  if (magnitude && negative && !std::isnan(*magnitude)) return -*magnitude;
  return magnitude;
}

// Holds any float or double in the forms that are asked of to_chars.
using RealBuffer = std::array<char, 32>;

// The fewest digits that read back as `number`, in the form "1.25e+07".
template <typename Real>
std::string_view ShortestScientific(Real number, RealBuffer& buffer) {
  const auto spell = [&](auto... precision) {
    constexpr auto kFormat = std::chars_format::scientific;
    const char* end =
        std::to_chars(buffer.begin(), buffer.end(), number, kFormat, precision...).ptr;
    return std::string_view(buffer.data(), end);
  };
  const std::string_view shortest = spell();
  // Java gives at least two digits, and among the least numbers the second is not always 0.
  const bool is_short = shortest.find('.') == std::string_view::npos;
  return is_short && std::fpclassify(number) == FP_SUBNORMAL ? spell(1) : shortest;
}

template <typename Real>
std::string SpellReal(Real number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number < 0 ? "-Infinity" : "Infinity";

  RealBuffer buffer;
  const Real magnitude = std::abs(number);
  if (magnitude == 0 || (magnitude >= Real{1e-3} && magnitude < Real{1e7})) {
    char* end = std::to_chars(buffer.begin(), buffer.end(), number, std::chars_format::fixed).ptr;
    if (std::trunc(number) == number) end = std::copy_n(".0", 2, end);
    return {buffer.data(), end};
  }

  const std::string_view scientific = ShortestScientific(number, buffer);
  const size_t mark = scientific.find('e');
  std::string text(scientific.substr(0, mark));
  text += text.find('.') == std::string::npos ? ".0E" : "E";
  text += std::to_string(*ParseInteger(scientific.substr(mark + 1)));
  return text;
}

void Increment(std::string& digits) {
  for (size_t i = digits.size(); i-- > 0;) {
    if (digits[i] != '9') {
      ++digits[i];
      return;
    }
    digits[i] = '0';
  }
  digits.insert(0, "1");
}

}  // namespace

std::string_view TrimBlanks(std::string_view text) {
  const auto is_blank = [](unsigned char c) { return c <= ' ' || c == 0x7f; };
  while (!text.empty() && is_blank(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_blank(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

std::optional<int64_t> ParseInteger(std::string_view text) {
  text = TrimBlanks(text);
  if (text.size() > 1 && text[0] == '+' && IsDigit(text[1])) text.remove_prefix(1);
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

std::optional<double> ParseDouble(std::string_view text) { return ParseReal<double>(text); }
std::optional<float> ParseFloat(std::string_view text) { return ParseReal<float>(text); }

std::string SpellDouble(double number) { return SpellReal(number); }
std::string SpellFloat(float number) { return SpellReal(number); }

bool RoundsAway(Rounding rounding, int dropped, bool negative, bool kept_is_odd) {
  switch (rounding) {
    case Rounding::kHalfUp:
      return dropped >= 0;
    case Rounding::kHalfEven:
      return dropped > 0 || (dropped == 0 && kept_is_odd);
    case Rounding::kFloor:
      return negative;
    case Rounding::kCeiling:
      return !negative;
    default:
      return false;
  }
}

std::optional<BigDecimal> BigDecimal::Parse(std::string_view text) {
  BigDecimal number;
  number.negative = TakeSign(text);
  bool has_digit = false;
  bool has_point = false;
  for (; !text.empty() && text[0] != 'e' && text[0] != 'E'; text.remove_prefix(1)) {
    if (text[0] == '.' && !has_point) {
      has_point = true;
      continue;
    }
    if (!IsDigit(text[0])) return std::nullopt;
    has_digit = true;
    number.scale += has_point ? 1 : 0;
    if (text[0] != '0' || !number.digits.empty()) number.digits += text[0];
  }
  if (!has_digit) return std::nullopt;
  if (text.empty()) return number;

  text.remove_prefix(1);
  const std::optional<int64_t> exponent = ParseInteger(text);
  if (!exponent || TrimBlanks(text) != text) return std::nullopt;
  if (*exponent != static_cast<int32_t>(*exponent)) return std::nullopt;
  number.scale -= *exponent;
  return number;
}

BigDecimal BigDecimal::FromDouble(double number) {
  RealBuffer buffer;
  return *Parse(ShortestScientific(number, buffer));
}

BigDecimal BigDecimal::FromUnscaled(Int128 unscaled, int scale) {
  return *Parse(SpellDecimal(unscaled, scale));
}

BigDecimal BigDecimal::Round(int64_t places, Rounding rounding) const {
  if (places >= scale) return *this;
  const int64_t kept = std::ssize(digits) - (scale - places);
  const size_t split = std::max<int64_t>(kept, 0);
  BigDecimal rounded{negative, digits.substr(0, split), places};
  if (digits.find_first_not_of('0', split) == std::string::npos) return rounded;

  int dropped = kept < 0 ? -1 : digits[split] - '5';
  if (dropped == 0 && digits.find_first_not_of('0', split + 1) != std::string::npos) dropped = 1;
  const bool odd = split > 0 && (digits[split - 1] - '0') % 2 == 1;
  if (RoundsAway(rounding, dropped, negative, odd)) Increment(rounded.digits);
  return rounded;
}

std::optional<Int128> BigDecimal::ToUnscaled(int precision, int new_scale) const {
  const BigDecimal rounded = Round(new_scale, Rounding::kHalfUp);
  if (rounded.digits.empty()) return 0;
  const int64_t zeros = new_scale - rounded.scale;
  if (std::ssize(rounded.digits) + zeros > precision) return std::nullopt;

  Int128 unscaled = 0;
  for (const char digit : rounded.digits) {
    unscaled = unscaled * 10 + (digit - '0');
  }
  return (negative ? -unscaled : unscaled) * PowerOfTen(static_cast<int>(zeros));
}

double BigDecimal::ToDouble() const {
  if (digits.empty()) return 0;
  const double magnitude = *ParseMagnitude<double>(digits + "e" + std::to_string(-scale));
  return negative ? -magnitude : magnitude;
}

std::string BigDecimal::WholeDigits() const {
  if (digits.empty() || std::ssize(digits) <= scale) return "";
  std::string whole = digits;
  whole.resize(digits.size() - scale, '0');
  return whole;
}

std::string BigDecimal::FractionDigits(int64_t places) const {
  std::string fraction(places, '0');
  for (int64_t place = 0; place < places; ++place) {
    const int64_t position = std::ssize(digits) - scale + place;
    if (position >= 0 && position < std::ssize(digits)) fraction[place] = digits[position];
  }
  return fraction;
}

}  // namespace bayou
