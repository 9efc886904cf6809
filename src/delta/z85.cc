#include "delta/z85.h"

#include <cstdint>

namespace bayou::delta {
namespace {

constexpr std::string_view kDigits =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";

}  // namespace

std::string EncodeZ85(std::string_view bytes) {
  std::string text;
  for (size_t first = 0; first < bytes.size(); first += 4) {
    uint32_t word = 0;
    for (const char byte : bytes.substr(first, 4)) {
      word = word << 8 | static_cast<uint8_t>(byte);
    }
    for (uint32_t weight = 85 * 85 * 85 * 85; weight > 0; weight /= 85) {
      text += kDigits[word / weight % 85];
    }
  }
  return text;
}

std::optional<std::string> DecodeZ85(std::string_view text) {
  if (text.size() % 5 != 0) return std::nullopt;
  std::string bytes;
  for (size_t first = 0; first < text.size(); first += 5) {
    uint64_t word = 0;
    for (const char c : text.substr(first, 5)) {
      const size_t digit = kDigits.find(c);
      if (digit == std::string_view::npos) return std::nullopt;
      word = word * 85 + digit;
    }
    if (word > UINT32_MAX) return std::nullopt;
    for (int shift = 24; shift >= 0; shift -= 8) {
      bytes += static_cast<char>(word >> shift);
    }
  }
  return bytes;
}

}  // namespace bayou::delta
