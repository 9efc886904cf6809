#include "engine/kernels/letter_case.h"

#include <utf8proc.hpp>

#include "base/text.h"
#include "base/unicode.h"

namespace bayou::engine {
namespace {

// The letters of the Latin script whose capital form is several characters.
std::string_view LongCapital(char32_t letter) {
  switch (letter) {
    case U'ß':
      return "SS";
    case U'ŉ':
      return "\u02bcN";
    case U'ǰ':
      return "J\u030c";
    case U'ﬀ':
      return "FF";
    case U'ﬁ':
      return "FI";
    case U'ﬂ':
      return "FL";
    case U'ﬃ':
      return "FFI";
    case U'ﬄ':
      return "FFL";
    case U'ﬅ':
    case U'ﬆ':
      return "ST";
    default:
      return "";
  }
}

bool IsCased(char32_t character) {
  const auto code = static_cast<int32_t>(character);
  return duckdb::utf8proc_tolower(code) != code || duckdb::utf8proc_toupper(code) != code;
}

void AppendLower(const std::u32string& characters, size_t i, std::string& text) {
  const bool ends_word = i > 0 && IsCased(characters[i - 1]) && !IsCased(characters[i + 1]);
  if (characters[i] == U'Σ' && ends_word) {
    text += "ς";
  } else if (characters[i] == U'İ') {
    text += "i\u0307";
  } else {
    AppendCharacter(duckdb::utf8proc_tolower(static_cast<int32_t>(characters[i])), text);
  }
}

}  // namespace

std::string UpperCase(std::string_view text) {
  if (IsAscii(text)) return ToUpper(text);
  std::string upper;
  for (const char32_t character : ToCharacters(text)) {
    const std::string_view capital = LongCapital(character);
    upper += capital;
    if (capital.empty())
      AppendCharacter(duckdb::utf8proc_toupper(static_cast<int32_t>(character)), upper);
  }
  return upper;
}

std::string LowerCase(std::string_view text) {
  if (IsAscii(text)) return ToLower(text);
  const std::u32string characters = ToCharacters(text);
  std::string lower;
  for (size_t i = 0; i < characters.size(); ++i) {
    AppendLower(characters, i, lower);
  }
  return lower;
}

std::string TitleCase(std::string_view text) {
  const std::u32string characters = ToCharacters(text);
  std::string title;
  for (size_t i = 0; i < characters.size(); ++i) {
    if (i > 0 && characters[i - 1] != U' ') {
      AppendLower(characters, i, title);
    } else if (const std::string_view capital = LongCapital(characters[i]); !capital.empty()) {
      title += capital[0] + ToLower(capital.substr(1));
    } else {
      AppendCharacter(duckdb::utf8proc_totitle(static_cast<int32_t>(characters[i])), title);
    }
  }
  return title;
}

}  // namespace bayou::engine
