#include "base/text.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include <sys/random.h>

#include "base/error.h"
#include "base/number_text.h"

namespace bayou {
namespace {

char LowerLetter(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
char UpperLetter(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }

bool IsWordCharacter(char c) {
  const char lower = LowerLetter(c);
  return (lower >= 'a' && lower <= 'z') || IsDigit(c) || c == '_';
}

}  // namespace

std::string ToLower(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), LowerLetter);
  return result;
}

std::string ToUpper(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), UpperLetter);
  return result;
}

std::string FoldName(std::string_view name) { return ToLower(name); }

bool SameName(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, LowerLetter, LowerLetter);
}

std::string SpellName(std::string_view name) {
  if (!name.empty() && !IsDigit(name[0]) && std::ranges::all_of(name, IsWordCharacter)) {
    return std::string(name);
  }
  std::string quoted = "`";
  for (const char c : name) {
    quoted.append(c == '`' ? 2 : 1, c);
  }
  return quoted + '`';
}

std::string Join(std::span<const std::string> parts, std::string_view separator) {
  std::string result;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) result += separator;
    result += parts[i];
  }
  return result;
}

std::string RandomUuid() {
  // The kernel's generator has no state in this process, so forked workers cannot collide.
  std::array<uint8_t, 16> bytes{};
  if (getrandom(bytes.data(), bytes.size(), 0) != static_cast<ssize_t>(bytes.size())) {
    FailInternally("The system gave no random bytes");
  }
  bytes[6] = (bytes[6] & 0x0F) | 0x40;
  bytes[8] = (bytes[8] & 0x3F) | 0x80;

  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += kDigits[bytes[i] >> 4];
    text += kDigits[bytes[i] & 15];
  }
  return text;
}

}  // namespace bayou
