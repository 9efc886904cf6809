// The format of snappy's format_description.txt: the size, then elements that each start with a tag
// byte. An element is literal bytes, or a copy of earlier output.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/buffer.h"
#include "parquet/format/bytes.h"

namespace bayou::parquet::snappy_format {

// The low two bits of a tag.
enum Kind : uint8_t { kLiteral, kCopy1, kCopy2, kCopy4 };

// The longest copy.
inline constexpr size_t kMaxShort = 64;
// A longer literal has its length after the tag.
inline constexpr size_t kMaxLiteralInTag = 60;
static_assert(kMaxShort <= Buffer::kPadding);

struct Tag {
  // Of the element whose tag is at `element`, and 0 for a literal.
  size_t Offset(const uint8_t* element) const {
    return size_t{Load<uint32_t>(element + 1) & offset_mask} + high_offset;
  }

  uint16_t length;       // Above kMaxShort for the rare elements, which need Element::At.
  uint16_t high_offset;  // The bits of the offset that are in the tag.
  uint32_t offset_mask;  // Those that follow it.
};

inline constexpr std::array<Tag, 256> kTags = [] {
  constexpr uint16_t kRare = kMaxShort + 1;
  std::array<Tag, 256> tags{};
  for (size_t upper = 0; upper < 64; ++upper) {
    const auto length = static_cast<uint16_t>(upper + 1);
    tags[upper << 2 | kLiteral] = {length <= kMaxLiteralInTag ? length : kRare, 0, 0};
    tags[upper << 2 | kCopy1] = {static_cast<uint16_t>(upper % 8 + 4),
                                 static_cast<uint16_t>(upper / 8 << 8), 0xFF};
    tags[upper << 2 | kCopy2] = {length, 0, 0xFFFF};
    tags[upper << 2 | kCopy4] = {kRare, 0, 0xFFFFFFFF};
  }
  return tags;
}();

struct Element {
  // `tag` lies in a Buffer. Nothing is checked.
  static Element At(const uint8_t* tag) {
    const size_t kind = *tag & 3;
    const size_t length = kind == kCopy1 ? kTags[*tag].length : (*tag >> 2) + 1;
    if (kind != kLiteral)
      return {false, length, kTags[*tag].Offset(tag), kind == kCopy4 ? 5 : kind + 1};
    if (length <= kMaxLiteralInTag) return {true, length, 0, 1};
    const size_t length_size = length - kMaxLiteralInTag;
    const size_t mask = (size_t{1} << 8 * length_size) - 1;
    return {true, (Load<uint32_t>(tag + 1) & mask) + 1, 0, 1 + length_size};
  }

  size_t size() const { return head_size + (is_literal ? length : 0); }

  bool is_literal;
  size_t length;
  size_t offset;
  size_t head_size;  // All but a literal's own bytes.
};

// Literals and copies follow each other unpredictably, so this must not become a branch.
template <typename T>
T ByKind(size_t kind, T literal, T copy) {
#if defined(__x86_64__)
  asm("test %2, %2; cmovz %1, %0" : "+r"(copy) : "r"(literal), "r"(kind) : "cc");
  return copy;
#else
  return kind == kLiteral ? literal : copy;
#endif
}

// Moves past an element that is not rare, and sets `tag` to the next one's. Each tag waits for the
// one before, so both places where it may be are read at once.
inline void PassShort(const uint8_t*& element, size_t& tag) {
  const size_t kind = tag & 3;
  const uint8_t* after_literal = element + (tag >> 2) + 2;
  const uint8_t* after_copy = element + kind + 1;
  tag = ByKind<size_t>(kind, *after_literal, *after_copy);
  element = ByKind(kind, after_literal, after_copy);
}

}  // namespace bayou::parquet::snappy_format
