// Groups of 8 numbers of `width` bits each, from the least significant bit on. A group takes
// `width` bytes, and the packed side must lie in a Buffer, whose padding is touched.

#pragma once

#include <cstddef>
#include <cstdint>

namespace bayou::parquet {

// T is uint8_t or uint32_t, and has at least `width` bits.
template <typename T>
void UnpackGroups(const uint8_t* packed, int width, size_t group_count, T* values);

// Every value must fit in `width` bits.
template <typename T>
void PackGroups(const T* values, int width, size_t group_count, uint8_t* packed);

}  // namespace bayou::parquet
