// The format is that of snappy's format_description.txt: the size, then elements that each start
// with a tag byte. An element is literal bytes, or a copy of earlier output.

#include "parquet/format/snappy_decoder.h"

#include <array>
#include <cstring>

#include "parquet/format/bytes.h"

namespace bayou::parquet {
namespace {

// The low two bits of a tag.
enum Kind : uint8_t { kLiteral, kCopy1, kCopy2, kCopy4 };

// The longest copy. Longer literals have their length after the tag.
constexpr size_t kMaxShort = 64;
constexpr size_t kFirstLongLiteral = 60;
static_assert(kMaxShort <= Buffer::kPadding);

struct Tag {
  uint16_t length;       // Above kMaxShort for an element that the fast loop leaves alone.
  uint16_t high_offset;  // The bits of the offset that are in the tag.
  uint32_t offset_mask;  // Those that follow it.
};

constexpr std::array<Tag, 256> kTags = [] {
  constexpr uint16_t kRare = kMaxShort + 1;
  std::array<Tag, 256> tags{};
  for (uint16_t upper = 0; upper < 64; ++upper) {
    const auto length = static_cast<uint16_t>(upper + 1);
    tags[upper << 2 | kLiteral] = {upper < kFirstLongLiteral ? length : kRare, 0, 0};
    tags[upper << 2 | kCopy1] = {static_cast<uint16_t>(upper % 8 + 4),
                                 static_cast<uint16_t>(upper / 8 << 8), 0xFF};
    tags[upper << 2 | kCopy2] = {length, 0, 0xFFFF};
    tags[upper << 2 | kCopy4] = {kRare, 0, 0xFFFFFFFF};
  }
  return tags;
}();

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

// Reads all before it writes.
template <size_t kSize>
void Move(uint8_t* to, const uint8_t* from) {
  uint8_t bytes[kSize];
  std::memcpy(bytes, from, kSize);
  std::memcpy(to, bytes, kSize);
}

// A copy that is longer than its offset repeats a pattern.
void Repeat(uint8_t* to, size_t offset, size_t length) {
  const uint8_t* from = to - offset;
  const uint8_t* end = to + length;
  for (; to < end && to - from < 16; to += to - from) {
    Move<16>(to, from);
  }
  for (; to < end; to += 16, from += 16) {
    Move<16>(to, from);
  }
}

class Decoder {
 public:
  Decoder(Bytes elements, std::span<uint8_t> out)
      : in_(elements.data()),
        in_end_(in_ + elements.size()),
        start_(out.data()),
        out_(start_),
        out_end_(start_ + out.size()) {}

  bool Run() {
    for (DecodeShortElements(); in_ < in_end_; DecodeShortElements()) {
      if (out_ >= out_end_ || !DecodeAnyElement()) return false;
    }
    return in_ == in_end_ && out_ == out_end_;
  }

 private:
  // It may pass either end by less than the padding, which Run then notices.
  void DecodeShortElements() {
    const uint8_t* in = in_;
    uint8_t* out = out_;
    const uint8_t* const in_end = in_end_;
    const uint8_t* const start = start_;
    const uint8_t* const out_end = out_end_;
    for (size_t byte = *in; in + 2 < in_end && out < out_end;) {
      const size_t kind = byte & 3;
      const Tag& tag = kTags[byte];
      const size_t length = tag.length;
      const size_t offset = (Load<uint32_t>(in + 1) & tag.offset_mask) + tag.high_offset;
      if (length > kMaxShort || offset < ByKind<size_t>(kind, 0, length) || offset > out - start)
          [[unlikely]] {
        break;
      }

      const auto* from = ByKind<const uint8_t*>(kind, in + 1, out - offset);
      Move<kMaxShort / 2>(out, from);
      if (length > kMaxShort / 2) [[unlikely]] {
        Move<kMaxShort / 2>(out + kMaxShort / 2, from + kMaxShort / 2);
      }
      out += length;

      // Each tag waits for the one before, so both places where it may be are read at once.
      const uint8_t* after_literal = in + (byte >> 2) + 2;
      const uint8_t* after_copy = in + kind + 1;
      byte = ByKind<size_t>(kind, *after_literal, *after_copy);
      in = ByKind(kind, after_literal, after_copy);
    }
    in_ = in;
    out_ = out;
  }

  bool DecodeAnyElement() {
    const uint8_t byte = *in_++;
    const size_t kind = byte & 3;
    const uint32_t following = Load<uint32_t>(in_);
    size_t length = kind == kCopy1 ? kTags[byte].length : (byte >> 2) + 1;

    if (kind != kLiteral) {
      const size_t offset = size_t{following & kTags[byte].offset_mask} + kTags[byte].high_offset;
      if (offset == 0 || offset > out_ - start_ || length > out_end_ - out_) return false;
      Repeat(out_, offset, length);
      in_ += kind == kCopy4 ? 4 : kind;
    } else {
      if (length > kFirstLongLiteral) {
        const size_t length_size = length - kFirstLongLiteral;
        length = (following & ((uint64_t{1} << 8 * length_size) - 1)) + 1;
        in_ += length_size;
      }
      if (in_ > in_end_ || length > in_end_ - in_ || length > out_end_ - out_) return false;
      std::memcpy(out_, in_, length);
      in_ += length;
    }
    out_ += length;
    return true;
  }

  const uint8_t* in_;
  const uint8_t* in_end_;
  uint8_t* start_;
  uint8_t* out_;
  const uint8_t* out_end_;
};

}  // namespace

bool DecodeSnappy(Bytes input, std::span<uint8_t> out) {
  ByteReader in(input);
  return in.Varint() == out.size() && Decoder(in.rest(), out).Run();
}

}  // namespace bayou::parquet
