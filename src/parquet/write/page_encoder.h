#pragma once

#include <cstddef>
#include <span>

#include "base/buffer.h"
#include "parquet/format/compression.h"
#include "parquet/format/entries.h"
#include "parquet/format/page_header.h"
#include "parquet/format/snappy_splice.h"
#include "parquet/write/layout.h"

namespace bayou::parquet {

struct EncodedPage {
  PageHeader header;
  Buffer bytes;  // The header, and the compressed body.
};

// The snappy page that a new one is an edited copy of.
struct Ancestor {
  Bytes stream;
  std::span<KeptRange> kept;  // The new positions count from the first value. They are spoilt.
  size_t max_growth = 0;
};

// Makes version 1 pages, which every reader knows. It keeps its memory from page to page.
class PageEncoder {
 public:
  // `dictionary_size` is above every index, if the entries hold any.
  EncodedPage EncodeData(const OutputLeaf& leaf, Codec codec, const Entries& entries,
                         size_t dictionary_size);
  // For values, in snappy. It reuses the ancestor's compression if that stays about as good.
  EncodedPage EncodeEdited(const OutputLeaf& leaf, const Entries& entries,
                           const Ancestor& ancestor);
  EncodedPage EncodeDictionary(const OutputLeaf& leaf, Codec codec, const Values& values);

  size_t MemoryUsed() const { return body_.capacity() + compressed_.capacity(); }

 private:
  PageHeader StartData(const OutputLeaf& leaf, const Entries& entries);
  void AppendLevels(const uint8_t* levels, size_t count, uint8_t max);
  void AppendPlain(const Values& values, PhysicalType type);
  bool AreRandomIdentifiers(const Values& values);
  // The body ends with `values`.
  EncodedPage Compress(const PageHeader& header, Codec codec, const Values& values);
  EncodedPage Seal(PageHeader header);

  Compressor compressor_;
  Buffer body_;
  Buffer compressed_;
};

// The bits that an index into a dictionary of this size takes.
int IndexWidth(size_t dictionary_size);

}  // namespace bayou::parquet
