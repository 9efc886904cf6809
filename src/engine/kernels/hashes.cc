// Hashes of values, bit for bit as Spark computes them.

#include <cmath>

#include <zlib.h>

#include "base/text.h"
#include "base/unicode.h"
#include "engine/kernels/hash_functions.h"
#include "engine/kernels/row.h"

namespace bayou::engine {
namespace {

using enum TypeId;

// As Java's BigInteger.toByteArray: big-endian, in the fewest bytes that keep the sign.
std::string ShortestBytes(Int128 number) {
  int size = 1;
  while (size < 16 && number >> (8 * size - 1) != 0 && number >> (8 * size - 1) != -1)
    ++size;
  std::string bytes;
  while (size-- > 0)
    bytes += static_cast<char>(number >> (8 * size));
  return bytes;
}

// A value that is NULL leaves the hash as it is. Each other one is hashed with it as the seed.
template <typename Hash, Hash (*kHashBytes)(std::string_view, Hash)>
Hash HashValue(Cell value, Hash hash) {
  const auto of_number = [&](auto number) {
    return kHashBytes({reinterpret_cast<const char*>(&number), sizeof(number)}, hash);
  };
  constexpr int kLongDigits = 18;
  if (value.is_null()) return hash;
  switch (value.type().id()) {
    case kString:
    case kBinary:
      return kHashBytes(value.text(), hash);
    case kFloat:
      return of_number(std::isnan(value.real()) ? NAN : static_cast<float>(value.real() + 0.0));
    case kDouble:
      return of_number(std::isnan(value.real()) ? double{NAN} : value.real() + 0.0);
    case kDecimal:
      if (value.type().precision() > kLongDigits)
        return kHashBytes(ShortestBytes(value.decimal()), hash);
      return of_number(static_cast<int64_t>(value.decimal()));
    case kLong:
    case kTimestamp:
    case kTimestampNtz:
    case kDayTimeInterval:
      return of_number(value.integer());
    case kArray:
      for (size_t i = 0; i < value.size(); ++i) {
        hash = HashValue<Hash, kHashBytes>(value[i], hash);
      }
      return hash;
    case kStruct:
      for (size_t i = 0; i < value.type().fields().size(); ++i) {
        hash = HashValue<Hash, kHashBytes>(value.field(i), hash);
      }
      return hash;
    default:
      return of_number(static_cast<int32_t>(value.integer()));
  }
}

template <typename Hash, Hash (*kHashBytes)(std::string_view, Hash)>
void HashArguments(Row& row) {
  constexpr Hash kSeed = 42;
  Hash hash = kSeed;
  for (size_t i = 0; i < row.size(); ++i) {
    hash = HashValue<Hash, kHashBytes>(row[i], hash);
  }
  row.result().SetInteger(static_cast<std::make_signed_t<Hash>>(hash));
}

void Sha2Hex(Row& row) {
  const int64_t bits = row[1].integer() == 0 ? 256 : row[1].integer();
  if (bits != 224 && bits != 256 && bits != 384 && bits != 512) return;
  row.result().SetText(ToLower(ToHex(Sha2(row[0].text(), static_cast<int>(bits)))));
}

void Crc32(Row& row) {
  const std::string_view bytes = row[0].text();
  row.result().SetInteger(
      static_cast<int64_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size())));
}

constexpr Kernel kKernels[] = {
    {"hash", HashArguments<uint32_t, Murmur3>, Kernel::kSeesNulls},
    {"xxhash64", HashArguments<uint64_t, XxHash64>, Kernel::kSeesNulls},
    {"sha2", Sha2Hex},
    {"crc32", Crc32},
};

}  // namespace

Kernels HashKernels() { return kKernels; }

}  // namespace bayou::engine
