#pragma once

#include <cstddef>

#include "base/buffer.h"
#include "parquet/format/page_header.h"
#include "parquet/format/schema.h"

namespace bayou::parquet {

// Returns the values of a page that holds no dictionary indices, laid out as in a ValueBuffer. They
// are `encoded` itself, which lies in a Buffer, or else in `scratch`. The page has `max_count`
// values at most.
Bytes DecodeToPlain(Encoding encoding, const Storage& storage, Bytes encoded, size_t max_count,
                    Buffer& scratch);

}  // namespace bayou::parquet
