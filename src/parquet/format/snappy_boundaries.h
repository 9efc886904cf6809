#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/buffer.h"

namespace bayou::parquet {

// Makes a snappy stream of `text`, which lies in a Buffer, looking for matches only around the
// length of each PLAIN byte array. The text ends with byte arrays that have these Values::offsets.
//
// Random identifiers, such as UUIDs and hashes, have little else to match. A full search finds
// chance matches in them that save a few percent, but take five times as long to find and make the
// page four times slower to read.
void CompressAtBoundaries(Bytes text, std::span<const uint32_t> offsets, Buffer& out);

}  // namespace bayou::parquet
