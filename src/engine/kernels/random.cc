// Values that differ from row to row.

#include <algorithm>
#include <cmath>
#include <random>

#include "engine/kernels/hash_functions.h"
#include "engine/kernels/row.h"

namespace bayou::engine {
namespace {

// Spark's XORShiftRandom. With one seed, it gives what Spark gives for its first partition.
class Generator {
 public:
  explicit Generator(uint64_t seed) {
    constexpr uint32_t kScalaArraySeed = 0x3c074a61;
    const uint64_t big_endian = __builtin_bswap64(seed);
    const std::string_view bytes(reinterpret_cast<const char*>(&big_endian), sizeof(big_endian));
    const uint32_t low = Murmur3(bytes, kScalaArraySeed);
    state_ = uint64_t{Murmur3(bytes, low)} << 32 | low;
  }

  double Uniform() {
    const uint64_t high = Next(26);
    return static_cast<double>(high << 27 | Next(27)) * 0x1p-53;
  }

  // The polar method, which gives two at a time.
  double Normal() {
    if (spare_) return *std::exchange(spare_, std::nullopt);
    while (true) {
      const double x = 2 * Uniform() - 1;
      const double y = 2 * Uniform() - 1;
      const double square = x * x + y * y;
      if (square >= 1 || square == 0) continue;
      const double factor = std::sqrt(-2 * std::log(square) / square);
      spare_ = y * factor;
      return x * factor;
    }
  }

 private:
  uint64_t Next(int bits) {
    state_ ^= state_ << 21;
    state_ ^= state_ >> 35;
    state_ ^= state_ << 4;
    return state_ & ((uint64_t{1} << bits) - 1);
  }

  uint64_t state_;
  std::optional<double> spare_;
};

// Each thread adds its number to the seed, as each of Spark's partitions does.
Generator& GeneratorOf(Row& row) {
  return row.Prepared<Generator>("", [&] {
    if (row.size() == 1 && row[0].type().is_integral()) {
      return Generator(static_cast<uint64_t>(row[0].is_null() ? 0 : row[0].integer()) +
                       row.counter()++);
    }
    std::random_device entropy;
    return Generator(uint64_t{entropy()} << 32 | entropy());
  });
}

void Uniform(Row& row) { row.result().SetReal(GeneratorOf(row).Uniform()); }
void Normal(Row& row) { row.result().SetReal(GeneratorOf(row).Normal()); }

void Shuffle(Row& row) {
  std::vector<Cell> elements = row[0].elements();
  for (size_t count = elements.size(); count > 1; --count) {
    const auto chosen =
        static_cast<size_t>(GeneratorOf(row).Uniform() * static_cast<double>(count));
    std::swap(elements[count - 1], elements[chosen]);
  }
  row.result().SetElements(elements);
}

void IncreasingId(Row& row) { row.result().SetInteger(row.counter()++); }

constexpr Kernel kKernels[] = {
    {"rand", Uniform, Kernel::kSeesNulls},
    {"randn", Normal, Kernel::kSeesNulls},
    {"shuffle", Shuffle},
    {"increasing_id", IncreasingId},
};

}  // namespace

Kernels RandomKernels() { return kKernels; }

}  // namespace bayou::engine
