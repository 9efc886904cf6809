#pragma once

#include <cstddef>
#include <memory>

#include "base/buffer.h"
#include "parquet/options.h"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace bayou::parquet {

// Both classes keep a codec's working memory between pages, and are for one thread at a time.

class Compressor {
 public:
  // Replaces the content of `out`.
  void Compress(Codec codec, Bytes input, Buffer& out);

 private:
  std::shared_ptr<ZSTD_CCtx_s> zstd_;
};

class Decompressor {
 public:
  // Returns exactly `size` bytes: those of `scratch`, or of `input` if it is not compressed.
  // `input` must lie in a Buffer.
  Bytes Decompress(Codec codec, Bytes input, size_t size, Buffer& scratch);

 private:
  std::shared_ptr<ZSTD_DCtx_s> zstd_;
};

}  // namespace bayou::parquet
