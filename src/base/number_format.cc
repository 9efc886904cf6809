#include "base/number_format.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "base/text_cursor.h"

namespace bayou {
namespace {

int CountDigits(std::string_view text) {
  return static_cast<int>(std::ranges::count_if(text, IsDigit));
}

}  // namespace

NumberFormat::NumberFormat(std::string_view format) {
  const std::string upper = ToUpper(format);
  TextCursor cursor(upper);
  const auto take_sign = [&] {
    return cursor.Take('S') ? Sign::kAlways : cursor.Take("MI") ? Sign::kMinusOnly : Sign::kNone;
  };
  leading_sign_ = take_sign();
  has_dollar_ = cursor.Take('$');
  whole_ = cursor.TakeWhile("09,G");
  std::ranges::replace(whole_, 'G', ',');
  has_point_ = cursor.Take('.') || cursor.Take('D');
  scale_ = static_cast<int>(cursor.TakeWhile("09").size());
  trailing_sign_ = cursor.Take("PR") ? Sign::kBrackets : take_sign();

  const bool stray_comma =
      whole_.starts_with(',') || whole_.ends_with(',') || whole_.find(",,") != std::string::npos;
  if (!cursor.AtEnd() || stray_comma || CountDigits(whole_) + scale_ == 0) {
    Fail("INVALID_FORMAT.UNEXPECTED_TOKEN",
         "The number format '{}' is invalid. Its form is [MI|S][$][0|9|G|,]*[.|D][0|9]*[PR|MI|S].",
         format);
  }
}

DataType NumberFormat::type() const {
  return DataType::Decimal(CountDigits(whole_) + scale_, scale_);
}

// Compares the groups of digits from the right. One that starts with 0 in the format must be full.
bool NumberFormat::FitsWhole(std::string_view written) const {
  std::string_view expected = whole_;
  const auto take_last_group = [](std::string_view& text) {
    const size_t comma = text.rfind(',');
    const std::string_view group = text.substr(comma + 1);
    text = text.substr(0, comma == std::string_view::npos ? 0 : comma);
    return group;
  };
  while (!written.empty() || !expected.empty()) {
    const std::string_view group = take_last_group(written);
    const std::string_view slots = take_last_group(expected);
    if (group.size() > slots.size() || (slots.starts_with('0') && group.size() < slots.size())) {
      return false;
    }
  }
  return true;
}

std::optional<Int128> NumberFormat::Parse(std::string_view text) const {
  std::string compact(text);
  std::erase(compact, ' ');
  TextCursor cursor(compact);
  const auto take_minus = [&](Sign sign) {
    return sign == Sign::kAlways ? cursor.TakeSign() : sign == Sign::kMinusOnly && cursor.Take('-');
  };

  const bool bracketed = trailing_sign_ == Sign::kBrackets && cursor.Take('<');
  bool negative = take_minus(leading_sign_) != bracketed;
  if (has_dollar_ && !cursor.Take('$')) return std::nullopt;
  std::string whole(cursor.TakeWhile("0123456789,"));
  const std::string_view fraction = has_point_ && cursor.Take('.') ? cursor.TakeDigits() : "";
  negative ^= take_minus(trailing_sign_);
  if (bracketed && !cursor.Take('>')) return std::nullopt;
  if (!cursor.AtEnd() || !FitsWhole(whole) || std::ssize(fraction) > scale_) return std::nullopt;

  std::erase(whole, ',');
  const auto number = BigDecimal::Parse(Format("{}{}.{}", negative ? "-" : "", whole, fraction));
  return number ? number->ToUnscaled(DataType::kMaxPrecision, scale_) : std::nullopt;
}

std::string NumberFormat::SpellDigits(const BigDecimal& number) const {
  std::string digits = number.WholeDigits();
  const bool fits =
      std::ssize(digits) <= CountDigits(whole_) &&
      number.Round(scale_, Rounding::kDown).digits ==
          number.Round(scale_, number.negative ? Rounding::kFloor : Rounding::kCeiling).digits;
  if (digits.empty() && (has_point_ || whole_.ends_with('0'))) digits = "0";

  std::string text = whole_;
  const bool pads_with_zeros = whole_.starts_with('0');
  for (size_t i = text.size(); i-- > 0;) {
    if (!fits) {
      text[i] = text[i] == ',' ? ' ' : '#';
    } else if (digits.empty()) {
      text[i] = !pads_with_zeros ? ' ' : text[i] == ',' ? ',' : '0';
    } else if (text[i] != ',') {
      text[i] = digits.back();
      digits.pop_back();
    }
  }
  if (has_point_) text += scale_ > 0 ? '.' : ' ';
  return text + (fits ? number.FractionDigits(scale_) : std::string(scale_, '#'));
}

std::string NumberFormat::Spell(const BigDecimal& number) const {
  const auto mark = [&](Sign sign) -> std::string_view {
    if (sign == Sign::kNone) return "";

    return number.negative ? "-" : sign == Sign::kAlways ? "+" : " ";
  };
  std::string text = (has_dollar_ ? "$" : "") + SpellDigits(number);
  // A leading sign goes right before the digits, after any padding.
  const size_t start = std::min(text.find_first_not_of(' '), text.size());
  text.insert(start, mark(leading_sign_));
  if (trailing_sign_ != Sign::kBrackets) return text.append(mark(trailing_sign_));
  return number.negative ? text.insert(start, "<") + ">" : text + "  ";
}

}  // namespace bayou
