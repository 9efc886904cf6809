// The RLE and bit-packing hybrid, for levels (uint8_t) and dictionary indices (uint32_t).

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/buffer.h"
#include "parquet/format/bytes.h"

namespace bayou::parquet {

template <typename T>
class HybridDecoder {
 public:
  HybridDecoder() = default;
  // `runs` must lie in a Buffer.
  HybridDecoder(Bytes runs, int width);

  // `out` must lie in a Buffer, whose padding is touched.
  void Read(size_t count, T* out);
  // Passes the next `count` values if they are within one run of `value`.
  bool SkipRepeats(size_t count, T value);

 private:
  void StartRun();
  void ReadPacked(size_t count, T* out);

  ByteReader in_;
  int width_ = 0;
  size_t left_ = 0;  // In the current run.
  T repeated_ = 0;
  const uint8_t* packed_ = nullptr;  // The current group, or null in a repeating run.
  size_t used_of_group_ = 0;
};

// Appends the runs, without a length in front.
template <typename T>
void EncodeHybrid(std::span<const T> values, int width, Buffer& out);

void EncodeRepeats(uint32_t value, size_t count, int width, Buffer& out);

}  // namespace bayou::parquet
