#include "base/unicode.h"

#include <algorithm>
#include <charconv>

namespace bayou {
namespace {

bool IsContinuation(char byte) { return (byte & 0xc0) == 0x80; }

// Removes one character, or the longest start of one, which gives no value.
std::optional<char32_t> TakeSequence(std::string_view& text) {
  const unsigned char lead = text[0];
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  if (lead < 0xc2 || lead > 0xf4) return std::nullopt;

  // The second byte's range rules out overlong forms, surrogates and all above U+10FFFF.
  unsigned char low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  unsigned char high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  const int following = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
  char32_t character = lead & (0x3f >> following);
  for (int i = 0; i < following; ++i) {
    const unsigned char next = text.empty() ? 0 : text[0];
    if (next < low || next > high) return std::nullopt;
    character = character << 6 | (next & 0x3f);
    text.remove_prefix(1);
    low = 0x80;
    high = 0xbf;
  }
  return character;
}

}  // namespace

bool IsAscii(std::string_view text) {
  char bits = 0;
  for (const char c : text) {
    bits |= c;
  }
  return (bits & 0x80) == 0;
}

bool IsValidUtf8(std::string_view bytes) {
  if (IsAscii(bytes)) return true;
  while (!bytes.empty()) {
    if (!TakeSequence(bytes)) return false;
  }
  return true;
}

std::string RepairUtf8(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    AppendCharacter(TakeCharacter(bytes), text);
  }
  return text;
}

char32_t TakeCharacter(std::string_view& text) {
  return TakeSequence(text).value_or(kReplacementCharacter);
}

void AppendCharacter(char32_t character, std::string& text) {
  if (character < 0x80) {
    text += static_cast<char>(character);
    return;
  }
  const int following = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  text += static_cast<char>(0xff80 >> following | character >> (6 * following));
  for (int i = following - 1; i >= 0; --i) {
    text += static_cast<char>(0x80 | (character >> (6 * i) & 0x3f));
  }
}

std::u32string ToCharacters(std::string_view text) {
  std::u32string characters;
  while (!text.empty()) {
    characters += TakeCharacter(text);
  }
  return characters;
}

size_t CountCharacters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, IsContinuation);
}

size_t SkipCharacters(std::string_view text, size_t count) {
  for (size_t offset = 0; offset < text.size(); ++offset) {
    if (!IsContinuation(text[offset]) && count-- == 0) return offset;
  }
  return text.size();
}

std::string ToHex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string digits;
  digits.reserve(2 * bytes.size());
  for (const unsigned char byte : bytes) {
    digits += kDigits[byte >> 4];
    digits += kDigits[byte & 15];
  }
  return digits;
}

std::optional<std::string> FromHex(std::string_view digits) {
  std::string bytes;
  while (!digits.empty()) {
    const char* end = digits.begin() + (digits.size() % 2 == 1 ? 1 : 2);
    unsigned char byte = 0;
    if (std::from_chars(digits.begin(), end, byte, 16).ptr != end) return std::nullopt;
    bytes += static_cast<char>(byte);
    digits = {end, digits.end()};
  }
  return bytes;
}

}  // namespace bayou
