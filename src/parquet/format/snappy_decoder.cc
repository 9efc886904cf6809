#include "parquet/format/snappy_decoder.h"

#include <cstring>

#include "parquet/format/snappy_format.h"

namespace bayou::parquet {
namespace {

using snappy_format::ByKind;
using snappy_format::Element;
using snappy_format::kMaxShort;
using snappy_format::kTags;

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
    for (size_t tag = *in; in + 2 < in_end && out < out_end;) {
      const size_t kind = tag & 3;
      const size_t length = kTags[tag].length;
      const size_t offset = kTags[tag].Offset(in);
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
      snappy_format::PassShort(in, tag);
    }
    in_ = in;
    out_ = out;
  }

  bool DecodeAnyElement() {
    const Element element = Element::At(in_);
    if (element.size() > in_end_ - in_ || element.length > out_end_ - out_) return false;
    if (element.is_literal) {
      std::memcpy(out_, in_ + element.head_size, element.length);
    } else {
      if (element.offset == 0 || element.offset > out_ - start_) return false;
      Repeat(out_, element.offset, element.length);
    }
    in_ += element.size();
    out_ += element.length;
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
