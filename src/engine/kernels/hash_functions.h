// The hash functions behind `hash`, `xxhash64` and `sha2`.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace bayou::engine {

// MurmurHash3 for 32 bits, with Spark's quirk: each byte after the last whole word counts as a
// signed word of its own.
uint32_t Murmur3(std::string_view bytes, uint32_t seed);

uint64_t XxHash64(std::string_view bytes, uint64_t seed);

// The digest of FIPS 180-4. `bits` is 224, 256, 384 or 512.
std::string Sha2(std::string_view bytes, int bits);

}  // namespace bayou::engine
