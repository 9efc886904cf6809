#include "parquet/format/snappy_splice.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "parquet/format/snappy_format.h"

namespace bayou::parquet {
namespace {

using snappy_format::Element;
using snappy_format::kMaxOffsets;
using snappy_format::kMaxShort;
using snappy_format::kTags;

// Finds the kept range around a position of the old text, mostly without a search.
class RangeIndex {
 public:
  RangeIndex(std::span<const KeptRange> kept, size_t old_size)
      : ranges_(kept.begin(), kept.end()), firsts_(old_size / kStep + 1) {
    constexpr uint32_t kBeyond = std::numeric_limits<uint32_t>::max();
    ranges_.push_back({kBeyond, kBeyond, 0});
    auto first = firsts_.begin();
    for (uint32_t i = 0; i < ranges_.size(); ++i) {
      const size_t steps = std::min((ranges_[i].old_end + kStep - 1) / kStep, firsts_.size());
      first = std::fill_n(first, firsts_.begin() + static_cast<ptrdiff_t>(steps) - first, i);
    }
  }

  // Usually what Find gives, and never a later range.
  const KeptRange* Guess(size_t position) const {
    const KeptRange* range = &ranges_[firsts_[position / kStep]];
    return range + (position >= range->old_end);
  }

  // The first range that ends after `position`.
  const KeptRange* Find(size_t position) const {
    const KeptRange* range = Guess(position);
    while (position >= range->old_end) {
      ++range;
    }
    return range;
  }

 private:
  static constexpr size_t kStep = 128;

  std::vector<KeptRange> ranges_;
  std::vector<uint32_t> firsts_;
};

bool Covers(const KeptRange& range, size_t position, size_t length) {
  return (position >= range.old_begin) & (position + length <= range.old_end);
}

size_t NewPosition(const KeptRange& range, size_t position) {
  return position - range.old_begin + range.new_begin;
}

class Splicer {
 public:
  Splicer(Bytes elements, size_t old_size, Bytes text, std::span<const KeptRange> kept, Buffer& out)
      : in_(elements.data()),
        old_size_(old_size),
        text_(text),
        ranges_(kept, old_size),
        out_(out) {}

  // `ratio` is that of the old stream to the old text.
  bool Run(double ratio, size_t max_growth) {
    const uint8_t* const start = in_;
    const auto is_too_large = [&] {
      const double added_text = static_cast<double>(written_) - static_cast<double>(old_position_);
      return out_.size() > (in_ - start) + added_text * ratio + max_growth;
    };

    while (old_position_ < old_size_) {
      const KeptRange& range = *ranges_.Find(old_position_);
      const Element element = Element::At(in_);
      if (const size_t offset = NewOffset(element, range)) {
        WriteLiteralUpTo(NewPosition(range, old_position_));
        if (is_too_large()) return false;
        snappy_format::AppendCopy(element.length, offset, out_);
        Pass(element);
        CarryOverWithin(range);
      } else {
        Pass(element);
      }
    }
    WriteLiteralUpTo(text_.size());
    return !is_too_large();
  }

 private:
  void Pass(const Element& element) {
    in_ += element.size();
    old_position_ += element.length;
  }

  // 0 unless the element is a copy that can be kept.
  size_t NewOffset(const Element& element, const KeptRange& range) const {
    if (element.is_literal || !Covers(range, old_position_, element.length)) return 0;
    const size_t source = old_position_ - element.offset;
    const KeptRange& source_range = *ranges_.Find(source);
    if (!Covers(source_range, source, element.length)) return 0;
    const size_t offset = NewPosition(range, old_position_) - NewPosition(source_range, source);
    return offset <= kMaxOffsets[snappy_format::kCopy2] ? offset : 0;
  }

  void WriteLiteralUpTo(size_t end) {
    snappy_format::AppendLiteral(text_.subspan(written_, end - written_), out_);
    written_ = end;
  }

  // Goes on for as long as elements need at most a new offset. A literal passes as a copy of
  // itself, so that the loop needs no branch on the kind.
  void CarryOverWithin(const KeptRange range) {
    // No element takes more than three times its length.
    out_.Reserve(out_.size() + 3 * (range.old_end - old_position_));
    const uint8_t* in = in_;
    uint8_t* out = out_.data() + out_.size();
    size_t position = old_position_;
    for (size_t tag = *in; position < range.old_end;) {
      const size_t length = kTags[tag].length;
      if (length > kMaxShort || position + length > range.old_end) break;
      const size_t source = position - kTags[tag].Offset(in);
      const KeptRange& source_range = *ranges_.Guess(source);
      const size_t offset = NewPosition(range, position) - NewPosition(source_range, source);
      if (!Covers(source_range, source, length) || offset > kMaxOffsets[tag & 3]) break;

      const uint8_t* element = in;
      snappy_format::PassShort(in, tag);
      CopyPadded(out, element, in - element);
      Store(out, snappy_format::WithOffset(Load<uint32_t>(element), offset));
      out += in - element;
      position += length;
    }
    in_ = in;
    out_.Resize(out - out_.data());
    old_position_ = position;
    written_ = NewPosition(range, position);
  }

  const uint8_t* in_;
  size_t old_position_ = 0;
  const size_t old_size_;
  const Bytes text_;
  const RangeIndex ranges_;
  Buffer& out_;
  size_t written_ = 0;  // How much of the text `out_` stands for.
};

}  // namespace

bool SpliceSnappy(Bytes old_stream, Bytes text, std::span<const KeptRange> kept, size_t max_growth,
                  Buffer& out) {
  ByteReader in(old_stream);
  const size_t old_size = in.Varint();
  const double ratio = static_cast<double>(old_stream.size()) / std::max<size_t>(old_size, 1);
  out.Clear();
  AppendVarint(text.size(), out);
  return Splicer(in.rest(), old_size, text, kept, out).Run(ratio, max_growth);
}

}  // namespace bayou::parquet
