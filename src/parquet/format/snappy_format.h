// The format of snappy's format_description.txt: the size, then elements that each start with a tag
// byte. An element is literal bytes, or a copy of earlier output.

#pragma once

#include <array>
#include <bit>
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

// The furthest that each kind reaches back, of the two that we write.
inline constexpr std::array<uint32_t, 4> kMaxOffsets = {0, 0x7FF, 0xFFFF, 0};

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

// The first four bytes of an element, with another offset that fits its kind.
inline uint32_t WithOffset(uint32_t head, uint32_t offset) {
  static constexpr std::array<uint32_t, 4> kOffsetBits = {0, 0xFFE0, 0xFFFF00, 0};
  const uint32_t bits = offset << 8 | (offset >> 3 & 0xE0);
  return head ^ ((head ^ bits) & kOffsetBits[head & 3]);
}

// `bytes` lie in a Buffer.
inline void AppendLiteral(Bytes bytes, Buffer& out) {
  const size_t length = bytes.size();
  if (length == 0) return;
  if (length <= kMaxLiteralInTag) {
    out.AppendValue<uint8_t>((length - 1) << 2);
  } else {
    const size_t length_size = (std::bit_width(length - 1) + 7) / 8;
    out.AppendValue<uint8_t>((kMaxLiteralInTag - 1 + length_size) << 2);
    Store<uint32_t>(out.Extend(length_size), length - 1);
  }
  CopyPadded(out.Extend(length), bytes.data(), length);
}

// Of up to kMaxShort bytes, from within the reach of kCopy2.
inline void AppendCopy(size_t length, size_t offset, Buffer& out) {
  const size_t is_near = (length - 4 < 8) & (offset <= kMaxOffsets[kCopy1]);
  const uint32_t tag = (length - 1 - 3 * is_near) << 2 | (kCopy2 - is_near);
  Store(out.Extend(3 - is_near), WithOffset(tag, offset));
}

}  // namespace bayou::parquet::snappy_format
