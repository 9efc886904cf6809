#pragma once

#include <cstddef>
#include <cstdint>

namespace bayou::parquet {

// The numbers are Parquet's CompressionCodec.
enum class Codec : uint8_t {
  kUncompressed = 0,
  kSnappy = 1,
  kGzip = 2,
  kLzo = 3,        // Refused.
  kBrotli = 4,     // Refused.
  kHadoopLz4 = 5,  // What Spark calls "lz4".
  kZstd = 6,
  kLz4Raw = 7,
};

struct WriteOptions {
  Codec codec = Codec::kSnappy;
  // A page ends with the row that brings it to either limit. Small pages make small changes cheap.
  size_t page_bytes = 128 << 10;
  size_t page_rows = 20'480;
  // A column chunk goes on without its dictionary once that is this large, or does not pay.
  size_t dictionary_bytes = 1 << 20;
};

}  // namespace bayou::parquet
