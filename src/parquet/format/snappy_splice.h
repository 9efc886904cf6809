#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/buffer.h"

namespace bayou::parquet {

// Bytes that are the same in an old text and a new one.
struct KeptRange {
  uint32_t old_begin;
  uint32_t old_end;
  uint32_t new_begin;
};

// Makes a snappy stream of `text` from that of an old text, with no search for matches. An element
// that lies in a kept range is carried over if it is a literal, or if what it copies is kept too.
// All else becomes a literal, so nothing of the old text outside the ranges is left.
//
// `old_stream` must be valid, and both inputs lie in a Buffer. The ranges ascend in both texts.
// Returns false, with `out` spoilt, once it is `max_growth` bytes worse off than the old stream.
bool SpliceSnappy(Bytes old_stream, Bytes text, std::span<const KeptRange> kept, size_t max_growth,
                  Buffer& out);

}  // namespace bayou::parquet
