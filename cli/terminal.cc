#include "terminal.h"

#include <algorithm>
#include <array>
#include <clocale>
#include <cstdint>
#include <cwchar>

namespace bayou::cli {
namespace {

// One UTF-8 character, or one byte that starts none.
struct Character {
  char32_t code;
  size_t size;
  bool valid;
};

Character FirstCharacter(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return {lead, 1, true};

  const Character stray{lead, 1, false};
  const size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < size) return stray;

  char32_t code = lead & (0x7f >> size);
  for (size_t i = 1; i < size; ++i) {
    if ((text[i] & 0xc0) != 0x80) return stray;
    code = (code << 6) | (text[i] & 0x3f);
  }
  constexpr char32_t kSmallestOfSize[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < kSmallestOfSize[size] || code > 0x10ffff || surrogate) return stray;
  return {code, size, true};
}

bool IsControl(char32_t code) {
  const bool bidirectional =
      (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || bidirectional;
}

void AppendHex(std::string_view prefix, char32_t code, int digits, std::string& out) {
  out += prefix;
  for (int shift = 4 * (digits - 1); shift >= 0; shift -= 4) {
    out += "0123456789abcdef"[(code >> shift) & 0xf];
  }
}

// The escapes that C and JSON share. Empty if `code` has none.
std::string_view ShortEscape(char32_t code) {
  switch (code) {
    case '\n':
      return "\\n";
    case '\r':
      return "\\r";
    case '\t':
      return "\\t";
    default:
      return "";
  }
}

bool IsAscii(char byte) { return static_cast<uint8_t>(byte) < 0x80; }

}  // namespace

std::string MakeHarmless(std::string_view text, LineBreaks line_breaks) {
  std::string out;
  while (!text.empty()) {
    const auto [code, size, valid] = FirstCharacter(text);
    const bool kept_break = code == '\n' && line_breaks == LineBreaks::kKeep;
    if (kept_break || (valid && !IsControl(code))) {
      out += text.substr(0, size);
    } else if (const std::string_view escape = ShortEscape(code); !escape.empty()) {
      out += escape;
    } else if (size == 1) {
      AppendHex("\\x", code, 2, out);
    } else {
      AppendHex("\\u", code, 4, out);
    }
    text.remove_prefix(size);
  }
  return out;
}

void AppendJsonString(std::string_view text, std::string& out) {
  static constexpr std::array<bool, 256> kIsPlain = [] {
    std::array<bool, 256> table{};
    for (size_t byte = 0x20; byte < 0x7f; ++byte) {
      table[byte] = byte != '"' && byte != '\\';
    }
    return table;
  }();
  const auto is_plain = [](unsigned char byte) { return kIsPlain[byte]; };
  out += '"';
  while (true) {
    const size_t plain = std::ranges::find_if_not(text, is_plain) - text.begin();
    out += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) break;

    const auto [code, size, valid] = FirstCharacter(text);
    if (!valid) {
      out += "\\ufffd";
    } else if (const std::string_view escape = ShortEscape(code); !escape.empty()) {
      out += escape;
    } else if (IsControl(code)) {
      AppendHex("\\u", code, 4, out);
    } else {
      if (size == 1) out += '\\';
      out += text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  out += '"';
}

size_t DisplayWidth(std::string_view text) {
  if (std::ranges::all_of(text, IsAscii)) return text.size();

  // wcwidth knows wide and combining characters only in a UTF-8 locale.
  static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(kUtf8);
  size_t width = 0;
  while (!text.empty()) {
    const Character character = FirstCharacter(text);
    const int cells = wcwidth(static_cast<wchar_t>(character.code));
    width += cells < 0 ? 1 : cells;
    text.remove_prefix(character.size);
  }
  uselocale(previous);
  return width;
}

std::string CutToWidth(std::string_view text, size_t width) {
  if (DisplayWidth(text) <= width) return std::string(text);
  size_t end = 0;
  for (size_t used = 1; end < text.size();) {
    const size_t size = FirstCharacter(text.substr(end)).size;
    used += DisplayWidth(text.substr(end, size));
    if (used > width) break;
    end += size;
  }
  return std::string(text.substr(0, end)) + "…";
}

}  // namespace bayou::cli
