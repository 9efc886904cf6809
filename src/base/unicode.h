// UTF-8 and hexadecimal text.

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace bayou {

inline constexpr char32_t kReplacementCharacter = 0xfffd;

bool IsAscii(std::string_view text);
bool IsValidUtf8(std::string_view bytes);
// `bytes`, with U+FFFD for each malformed sequence.
std::string RepairUtf8(std::string_view bytes);

// Removes the first character of the non-empty `text`. A malformed one reads as U+FFFD.
char32_t TakeCharacter(std::string_view& text);
void AppendCharacter(char32_t character, std::string& text);
std::u32string ToCharacters(std::string_view text);

// These two take valid UTF-8.
size_t CountCharacters(std::string_view text);
// The offset of the byte after the first `count` characters, or the size of `text`.
size_t SkipCharacters(std::string_view text, size_t count);

// Two capital digits for each byte.
std::string ToHex(std::string_view bytes);
// An odd number of digits gets a zero in front. Empty if a character is no digit.
std::optional<std::string> FromHex(std::string_view digits);

}  // namespace bayou
