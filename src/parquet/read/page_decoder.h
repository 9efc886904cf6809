#pragma once

#include <cstddef>
#include <cstdint>

#include "base/buffer.h"
#include "parquet/format/compression.h"
#include "parquet/format/entries.h"
#include "parquet/format/hybrid.h"
#include "parquet/format/page_header.h"
#include "parquet/format/schema.h"

namespace bayou::parquet {

// Turns the pages of a leaf into entries, and checks them. It keeps its memory from page to page.
// What it returns is valid until the next call, and only while the page's body is.
class PageDecoder {
 public:
  void SetLeaf(const Node& leaf, Codec codec);

  // Also sets the limit for the indices of later pages.
  Values DecodeDictionary(const PageHeader& header, Bytes body);
  void set_dictionary_size(size_t size) { dictionary_size_ = size; }

  void Open(const PageHeader& header, Bytes body);
  void Close() { entries_left_ = 0; }
  size_t entries_left() const { return entries_left_; }
  // Up to `limit` entries of the open page.
  Entries Next(size_t limit);

 private:
  enum class Form { kPlain, kIndices, kBooleanRuns };

  Bytes OpenLevelsV1(const PageHeader& header, Bytes body);
  Bytes OpenLevelsV2(const PageHeader& header, Bytes body);
  void OpenValues(const PageHeader& header, Bytes encoded);
  Values NextValues(size_t count);
  Values NextPlain(size_t count);

  const Node* leaf_ = nullptr;
  Codec codec_ = Codec::kUncompressed;
  size_t dictionary_size_ = 0;
  Decompressor decompressor_;

  size_t entries_left_ = 0;
  HybridDecoder<uint8_t> repetition_runs_;
  HybridDecoder<uint8_t> definition_runs_;
  Form form_ = Form::kPlain;
  Bytes plain_;
  HybridDecoder<uint32_t> index_runs_;
  HybridDecoder<uint8_t> boolean_runs_;

  Buffer decompressed_;
  Buffer decoded_;
  Buffer repetition_;
  Buffer definition_;
  Buffer numbers_;  // Indices, booleans, or the offsets of byte arrays.
};

}  // namespace bayou::parquet
