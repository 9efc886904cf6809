#pragma once

#include <cstddef>

#include "base/buffer.h"
#include "parquet/format/compression.h"
#include "parquet/format/entries.h"
#include "parquet/format/page_header.h"
#include "parquet/write/layout.h"

namespace bayou::parquet {

struct EncodedPage {
  PageHeader header;
  Buffer bytes;  // The header, and the compressed body.
};

// Makes version 1 pages, which every reader knows. It keeps its memory from page to page.
class PageEncoder {
 public:
  // `dictionary_size` is above every index, if the entries hold any.
  EncodedPage EncodeData(const OutputLeaf& leaf, Codec codec, const Entries& entries,
                         size_t dictionary_size);
  EncodedPage EncodeDictionary(const OutputLeaf& leaf, Codec codec, const Values& values);

  size_t MemoryUsed() const { return body_.capacity() + compressed_.capacity(); }

 private:
  void AppendLevels(const uint8_t* levels, size_t count, uint8_t max);
  void AppendPlain(const Values& values, PhysicalType type);
  EncodedPage Compress(PageHeader header, Codec codec);

  Compressor compressor_;
  Buffer body_;
  Buffer compressed_;
};

// The bits that an index into a dictionary of this size takes.
int IndexWidth(size_t dictionary_size);

}  // namespace bayou::parquet
