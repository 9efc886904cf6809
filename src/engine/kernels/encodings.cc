// Bytes as text, and text as bytes.

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "base/unicode.h"
#include "engine/kernels/base64.h"
#include "engine/kernels/cast.h"
#include "engine/kernels/row.h"

namespace bayou::engine {
namespace {

void Hex(Row& row) {
  const bool is_number = row[0].type().is_integral();
  row.result().SetText(is_number ? Format("{:X}", static_cast<uint64_t>(row[0].integer()))
                                 : ToHex(row[0].text()));
}

void Unhex(Row& row) {
  if (const auto bytes = FromHex(row[0].text())) row.result().SetText(*bytes);
}

void Base64(Row& row) {
  constexpr size_t kBytesPerLine = 57;
  const std::string_view bytes = row[0].text();
  std::string text;
  for (size_t start = 0; start < bytes.size(); start += kBytesPerLine) {
    text += (start > 0 ? "\r\n" : "") + ToBase64(bytes.substr(start, kBytesPerLine));
  }
  row.result().SetText(text);
}

std::optional<std::string> FromStrictBase64(std::string_view text) {
  const bool clean = std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) || std::isspace(c) || c == '+' || c == '/' || c == '=';
  });
  return clean ? FromBase64(text) : std::nullopt;
}

template <std::optional<std::string> (*kDecode)(std::string_view)>
void ToBinary(Row& row) {
  const std::optional<std::string> bytes = kDecode(row[0].text());
  if (!bytes) Fail("CONVERSION_INVALID_INPUT", "{} is not valid in its encoding.", Show(row[0]));
  row.result().SetText(*bytes);
}

struct Charset {
  // The bytes of a code unit, or 0 for UTF-8.
  int width = 0;
  char32_t last_character = 0x10ffff;
  bool little_endian = false;
  bool has_mark = false;

  static Charset Named(std::string_view written) {
    const std::string name = ToUpper(written);
    if (name == "UTF-8") return {};
    if (name == "US-ASCII") return {1, 0x7f};
    if (name == "ISO-8859-1") return {1, 0xff};
    if (name == "UTF-16BE") return {.width = 2};
    if (name == "UTF-16LE") return {.width = 2, .little_endian = true};
    if (name == "UTF-16") return {.width = 2, .has_mark = true};
    if (name == "UTF-32") return {.width = 4};
    Fail("INVALID_PARAMETER_VALUE.CHARSET",
         "The charset '{}' is none of US-ASCII, ISO-8859-1, UTF-8, UTF-16BE, UTF-16LE, UTF-16 and "
         "UTF-32.",
         written);
  }

  int Shift(int byte) const { return 8 * (little_endian ? byte : width - 1 - byte); }

  void Put(char32_t unit, std::string& bytes) const {
    for (int i = 0; i < width; ++i) {
      bytes += static_cast<char>(unit >> Shift(i));
    }
  }

  // Not a character if the bytes run out.
  char32_t Take(std::string_view& bytes) const {
    if (std::ssize(bytes) < width) return UINT32_MAX;
    char32_t unit = 0;
    for (int i = 0; i < width; ++i) {
      unit |= static_cast<char32_t>(static_cast<unsigned char>(bytes[i])) << Shift(i);
    }
    bytes.remove_prefix(width);
    return unit;
  }
};

constexpr char32_t kHighSurrogates = 0xd800;
constexpr char32_t kLowSurrogates = 0xdc00;
constexpr char32_t kFirstPaired = 0x10000;

[[noreturn]] void FailCoding(const Row& row) {
  Fail("MALFORMED_CHARACTER_CODING", "A value is not valid in the charset {}.", row[1].text());
}

void Encode(Row& row) {
  const Charset charset = Charset::Named(row[1].text());
  if (charset.width == 0) return row.result().BorrowText(row[0].text());
  std::string bytes;
  if (charset.has_mark && !row[0].text().empty()) charset.Put(0xfeff, bytes);
  for (char32_t character : ToCharacters(row[0].text())) {
    if (character > charset.last_character) FailCoding(row);
    if (charset.width == 2 && character >= kFirstPaired) {
      charset.Put(kHighSurrogates + ((character - kFirstPaired) >> 10), bytes);
      character = kLowSurrogates + (character & 0x3ff);
    }
    charset.Put(character, bytes);
  }
  row.result().SetText(bytes);
}

void Decode(Row& row) {
  Charset charset = Charset::Named(row[1].text());
  std::string_view bytes = row[0].text();
  if (charset.width == 0)
    return IsValidUtf8(bytes) ? row.result().BorrowText(bytes) : FailCoding(row);
  if (charset.has_mark && (bytes.starts_with("\xfe\xff") || bytes.starts_with("\xff\xfe"))) {
    charset.little_endian = bytes[0] == '\xff';
    bytes.remove_prefix(2);
  }

  std::string text;
  while (!bytes.empty()) {
    char32_t character = charset.Take(bytes);
    if (charset.width == 2 && character >> 10 == kHighSurrogates >> 10) {
      const char32_t low = charset.Take(bytes);
      if (low >> 10 != kLowSurrogates >> 10) FailCoding(row);
      character = kFirstPaired + ((character & 0x3ff) << 10 | (low & 0x3ff));
    }
    if (character > charset.last_character || character >> 11 == kHighSurrogates >> 11)
      FailCoding(row);
    AppendCharacter(character, text);
  }
  row.result().SetText(text);
}

constexpr Kernel kKernels[] = {
    {"hex", Hex},
    {"unhex", Unhex},
    {"base64", Base64},
    {"unbase64", ToBinary<FromBase64>},
    {"to_binary_hex", ToBinary<FromHex>},
    {"to_binary_base64", ToBinary<FromStrictBase64>},
    {"encode", Encode},
    {"decode", Decode},
};

}  // namespace

Kernels EncodingKernels() { return kKernels; }

}  // namespace bayou::engine
