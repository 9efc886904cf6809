#include "parquet/read/page_decoder.h"

#include <algorithm>
#include <bit>

#include "parquet/format/to_plain.h"

namespace bayou::parquet {
namespace {

constexpr const char* kTooFewValues = "a page has too few values";

template <typename T>
bool AnyAbove(const T* values, size_t count, T limit) {
  T any = 0;
  for (size_t i = 0; i < count; ++i) {
    any |= values[i] > limit;
  }
  return any != 0;
}

template <typename T>
const T* ReadRuns(HybridDecoder<T>& runs, size_t count, T max, Buffer& out) {
  out.Resize(count * sizeof(T));
  T* values = out.As<T>().data();
  runs.Read(count, values);
  Expect(!AnyAbove(values, count, max), "a level or a dictionary index is out of range");
  return values;
}

HybridDecoder<uint8_t> OpenPrefixedLevels(ByteReader& in, Encoding encoding, uint8_t max) {
  if (max == 0) return {};
  if (encoding != Encoding::kRle) FailUnsupported("BIT_PACKED levels");
  return {in.Take(in.Read<uint32_t>()), static_cast<int>(std::bit_width(max))};
}

// Sets `count` + 1 offsets, and returns the last.
size_t FindByteArrays(Bytes plain, size_t count, uint32_t* offsets) {
  size_t position = 0;
  for (size_t i = 0; i < count; ++i) {
    Expect(position + kLengthSize <= plain.size(), kTooFewValues);
    offsets[i] = position;
    position += size_t{kLengthSize} + Load<uint32_t>(plain.data() + position);
  }
  offsets[count] = position;
  return position;
}

}  // namespace

void PageDecoder::SetLeaf(const Node& leaf, Codec codec) {
  leaf_ = &leaf;
  codec_ = codec;
  dictionary_size_ = 0;
  entries_left_ = 0;
}

Values PageDecoder::DecodeDictionary(const PageHeader& header, Bytes body) {
  const Bytes encoded =
      decompressor_.Decompress(codec_, body, header.uncompressed_size, decompressed_);
  plain_ = DecodeToPlain(Encoding::kPlain, leaf_->storage, encoded, header.entry_count, decoded_);
  dictionary_size_ = header.entry_count;
  return NextPlain(header.entry_count);
}

void PageDecoder::Open(const PageHeader& header, Bytes body) {
  entries_left_ = header.entry_count;
  const bool is_v2 = header.type == PageType::kDataV2;
  OpenValues(header, is_v2 ? OpenLevelsV2(header, body) : OpenLevelsV1(header, body));
}

Bytes PageDecoder::OpenLevelsV1(const PageHeader& header, Bytes body) {
  ByteReader in(decompressor_.Decompress(codec_, body, header.uncompressed_size, decompressed_));
  repetition_runs_ = OpenPrefixedLevels(in, header.repetition_encoding, leaf_->levels.repetition);
  definition_runs_ = OpenPrefixedLevels(in, header.definition_encoding, leaf_->levels.definition);
  return in.rest();
}

Bytes PageDecoder::OpenLevelsV2(const PageHeader& header, Bytes body) {
  ByteReader in(body);
  repetition_runs_ = {in.Take(header.repetition_size),
                      static_cast<int>(std::bit_width(leaf_->levels.repetition))};
  definition_runs_ = {in.Take(header.definition_size),
                      static_cast<int>(std::bit_width(leaf_->levels.definition))};

  const size_t levels_size = header.repetition_size + header.definition_size;
  Expect(levels_size <= header.uncompressed_size, "a page is smaller than its levels");
  return decompressor_.Decompress(header.is_compressed ? codec_ : Codec::kUncompressed, in.rest(),
                                  header.uncompressed_size - levels_size, decompressed_);
}

void PageDecoder::OpenValues(const PageHeader& header, Bytes encoded) {
  // A page of NULLs may have no bytes for values at all.
  ByteReader in(encoded);
  if (header.holds_indices()) {
    form_ = Form::kIndices;
    const int width = encoded.empty() ? 0 : in.Read<uint8_t>();
    index_runs_ = {in.rest(), width};
  } else if (header.encoding == Encoding::kRle && leaf_->storage.type == PhysicalType::kBoolean) {
    form_ = Form::kBooleanRuns;
    boolean_runs_ = OpenPrefixedLevels(in, Encoding::kRle, encoded.empty() ? 0 : 1);
  } else {
    form_ = Form::kPlain;
    plain_ = DecodeToPlain(header.encoding, leaf_->storage, encoded, header.entry_count, decoded_);
  }
}

Entries PageDecoder::Next(size_t limit) {
  const Levels& levels = leaf_->levels;
  Entries entries{.count = std::min(limit, entries_left_),
                  .max_definition = levels.definition,
                  .holds_indices = form_ == Form::kIndices};
  entries_left_ -= entries.count;

  if (levels.repetition > 0) {
    entries.repetition = ReadRuns(repetition_runs_, entries.count, levels.repetition, repetition_);
  }
  size_t value_count = entries.count;
  if (levels.definition > 0 && !definition_runs_.SkipRepeats(entries.count, levels.definition)) {
    const uint8_t* definition =
        ReadRuns(definition_runs_, entries.count, levels.definition, definition_);
    value_count = CountLevel(definition, entries.count, levels.definition);
    if (value_count < entries.count) entries.definition = definition;
  }
  entries.values = NextValues(value_count);
  return entries;
}

Values PageDecoder::NextValues(size_t count) {
  if (form_ == Form::kPlain) return NextPlain(count);
  if (form_ == Form::kBooleanRuns) {
    return {count, 1, ReadRuns<uint8_t>(boolean_runs_, count, 1, numbers_)};
  }
  Expect(count == 0 || dictionary_size_ > 0, "a page refers to a missing dictionary");
  return Values::OfIndices(
      {ReadRuns<uint32_t>(index_runs_, count, dictionary_size_ - 1, numbers_), count});
}

Values PageDecoder::NextPlain(size_t count) {
  Values values{.count = count, .width = leaf_->storage.width(), .data = plain_.data()};
  size_t size = count * values.width;
  if (values.width == 0) {
    Expect(count * kLengthSize <= plain_.size(), kTooFewValues);
    numbers_.Resize((count + 1) * sizeof(uint32_t));
    size = FindByteArrays(plain_, count, numbers_.As<uint32_t>().data());
    values.offsets = numbers_.As<uint32_t>().data();
    values.gap = kLengthSize;
  }
  Expect(size <= plain_.size(), kTooFewValues);
  plain_ = plain_.subspan(size);
  return values;
}

}  // namespace bayou::parquet
