#pragma once

#include <cstdint>
#include <span>

#include "base/buffer.h"

namespace bayou::parquet {

// Returns whether `input` is a snappy stream of exactly the bytes of `out`. Both lie in a Buffer.
//
// Pages of numbers and short strings compress to very short elements, and decoding those is most of
// the cost of a scan. Since it may use the Buffers' padding, this is over twice as fast on them as
// the snappy library.
bool DecodeSnappy(Bytes input, std::span<uint8_t> out);

}  // namespace bayou::parquet
