#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/number_text.h"
#include "base/type.h"

namespace bayou {

// A format of `to_number` and `to_char`, such as "$9,999.00MI".
class NumberFormat {
 public:
  // Throws INVALID_FORMAT.
  explicit NumberFormat(std::string_view format);

  // The decimal that holds what the format can spell.
  DataType type() const;

  // The unscaled value, unless `text` does not fit the format.
  std::optional<Int128> Parse(std::string_view text) const;
  std::string Spell(const BigDecimal& number) const;

 private:
  enum class Sign { kNone, kAlways, kMinusOnly, kBrackets };

  bool FitsWhole(std::string_view written) const;
  std::string SpellDigits(const BigDecimal& number) const;

  Sign leading_sign_ = Sign::kNone;
  Sign trailing_sign_ = Sign::kNone;
  bool has_dollar_ = false;
  // Of '0', '9' and ','.
  std::string whole_;
  bool has_point_ = false;
  int scale_ = 0;
};

}  // namespace bayou
