#include "parquet/write/page_encoder.h"

#include <algorithm>
#include <bit>

#include "parquet/format/bit_packing.h"
#include "parquet/format/hybrid.h"

namespace bayou::parquet {
namespace {

constexpr size_t kMaxHeaderSize = 40;

}  // namespace

int IndexWidth(size_t dictionary_size) {
  return static_cast<int>(std::bit_width(std::max<size_t>(dictionary_size, 2) - 1));
}

// `levels` is null if all are `max`.
void PageEncoder::AppendLevels(const uint8_t* levels, size_t count, uint8_t max) {
  if (max == 0) return;
  const int width = std::bit_width(max);
  body_.Extend<uint32_t>(1);
  const size_t start = body_.size();
  if (levels == nullptr) {
    EncodeRepeats(max, count, width, body_);
  } else {
    EncodeHybrid<uint8_t>({levels, count}, width, body_);
  }
  Store<uint32_t>(body_.data() + start - sizeof(uint32_t), body_.size() - start);
}

// Byte arrays must have their lengths in front.
void PageEncoder::AppendPlain(const Values& values, PhysicalType type) {
  if (type != PhysicalType::kBoolean) {
    const size_t start = values.width == 0 ? values.offsets[0] : 0;
    return body_.Append({values.data + start, values.PlainSize()});
  }
  const size_t whole = values.count / 8;
  PackGroups(values.data, 1, whole, body_.Extend(whole));
  if (values.count % 8 == 0) return;
  uint8_t last[8] = {};
  std::copy(values.data + whole * 8, values.data + values.count, last);
  PackGroups(last, 1, 1, body_.Extend(1));
}

EncodedPage PageEncoder::EncodeData(const OutputLeaf& leaf, Codec codec, const Entries& entries,
                                    size_t dictionary_size) {
  body_.Resize(0);
  AppendLevels(entries.repetition, entries.count, leaf.levels.repetition);
  AppendLevels(entries.definition, entries.count, leaf.levels.definition);

  PageHeader header{.type = PageType::kData, .entry_count = entries.count};
  if (entries.holds_indices) {
    header.encoding = Encoding::kRleDictionary;
    const int width = IndexWidth(dictionary_size);
    body_.AppendValue<uint8_t>(width);
    EncodeHybrid(entries.values.AsIndices(), width, body_);
  } else {
    AppendPlain(entries.values, leaf.storage.type);
  }
  return Compress(header, codec);
}

EncodedPage PageEncoder::EncodeDictionary(const OutputLeaf& leaf, Codec codec,
                                          const Values& values) {
  body_.Resize(0);
  AppendPlain(values, leaf.storage.type);
  return Compress({.type = PageType::kDictionary, .entry_count = values.count}, codec);
}

EncodedPage PageEncoder::Compress(PageHeader header, Codec codec) {
  compressor_.Compress(codec, body_.bytes(), compressed_);
  header.uncompressed_size = body_.size();
  header.compressed_size = compressed_.size();

  EncodedPage page{header};
  page.bytes.Reserve(kMaxHeaderSize + compressed_.size());
  page.header.Write(page.bytes);
  page.bytes.Append(compressed_.bytes());
  return page;
}

}  // namespace bayou::parquet
