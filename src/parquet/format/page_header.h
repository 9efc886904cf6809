#pragma once

#include <cstddef>
#include <cstdint>

#include "base/buffer.h"

namespace bayou::parquet {

enum class PageType : int32_t { kData = 0, kIndex = 1, kDictionary = 2, kDataV2 = 3 };

enum class Encoding : int32_t {
  kPlain = 0,
  kPlainDictionary = 2,
  kRle = 3,
  kDeltaBinaryPacked = 5,
  kDeltaLengthByteArray = 6,
  kDeltaByteArray = 7,
  kRleDictionary = 8,
  kByteStreamSplit = 9,
};

struct PageHeader {
  // Reads the header at the front of `bytes`.
  static PageHeader Read(Bytes bytes);
  // Appends it, for kData and kDictionary only, and sets `size`.
  void Write(Buffer& out);

  bool is_data() const { return type == PageType::kData || type == PageType::kDataV2; }
  bool holds_indices() const {
    return is_data() &&
           (encoding == Encoding::kRleDictionary || encoding == Encoding::kPlainDictionary);
  }

  size_t size = 0;  // Of the header itself.
  PageType type = PageType::kData;
  size_t uncompressed_size = 0;
  size_t compressed_size = 0;
  size_t entry_count = 0;  // Parquet's num_values, which counts NULLs too.
  Encoding encoding = Encoding::kPlain;

  // Version 1.
  Encoding definition_encoding = Encoding::kRle;
  Encoding repetition_encoding = Encoding::kRle;

  // Version 2, which has its levels in front of the compressed part.
  size_t definition_size = 0;
  size_t repetition_size = 0;
  bool is_compressed = true;
};

}  // namespace bayou::parquet
