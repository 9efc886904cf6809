#include "parquet/format/snappy_boundaries.h"

#include <algorithm>
#include <array>
#include <bit>

#include "parquet/format/snappy_format.h"

namespace bayou::parquet {
namespace {

constexpr size_t kWord = sizeof(uint64_t);
constexpr size_t kMinMatch = 4;

// Remembers where each run of six bytes was last seen, modulo the reach of a copy.
class RecentKeys {
 public:
  // Returns how far back the last boundary with this key was, or anything if there was none.
  size_t Exchange(const uint8_t* key, size_t boundary) {
    const uint64_t hash = (Load<uint64_t>(key) << 16) * 0x9E3779B97F4A7C15;
    uint16_t& seen = positions_[hash >> (64 - kBits)];
    const auto distance = static_cast<uint16_t>(boundary - seen);
    seen = static_cast<uint16_t>(boundary);
    return distance;
  }

 private:
  static constexpr int kBits = 12;
  std::array<uint16_t, 1 << kBits> positions_{};
};

// A match around a boundary, packed so that the better of two is the greater without a branch.
struct Match {
  static Match At(const uint8_t* text, size_t boundary, size_t offset) {
    offset = offset + kWord > boundary ? 0 : offset;
    const uint8_t* here = text + boundary;
    const uint8_t* there = here - offset;
    const uint64_t after = Load<uint64_t>(here) ^ Load<uint64_t>(there);
    const uint64_t before = Load<uint64_t>(here - kWord) ^ Load<uint64_t>(there - kWord);
    const size_t bytes_before = std::countl_zero(before | 1) / 8;
    const size_t saving = bytes_before + std::countr_zero(after | uint64_t{1} << 63) / 8 +
                          (offset <= snappy_format::kMaxOffsets[snappy_format::kCopy1]);
    return {offset == 0 ? 0 : saving << 24 | bytes_before << 16 | offset};
  }

  size_t offset() const { return bits & 0xFFFF; }
  size_t bytes_before() const { return bits >> 16 & 0xFF; }

  size_t bits;
};

size_t CommonLength(const uint8_t* left, const uint8_t* right, size_t limit) {
  size_t length = 0;
  for (; length < limit; length += kWord) {
    if (const uint64_t difference =
            Load<uint64_t>(left + length) ^ Load<uint64_t>(right + length)) {
      return std::min(length + std::countr_zero(difference) / 8, limit);
    }
  }
  return limit;
}

}  // namespace

void CompressAtBoundaries(Bytes text, std::span<const uint32_t> offsets, Buffer& out) {
  out.Clear();
  AppendVarint(text.size(), out);
  const uint8_t* data = text.data();
  RecentKeys endings;     // The last two bytes of a value, and the next length.
  RecentKeys beginnings;  // A length, and the first two bytes of its value.
  size_t written = 0;

  for (const uint32_t offset : offsets) {
    const size_t boundary = text.size() - (offsets.back() - offset);
    if (boundary < std::max(written, kWord)) continue;
    const Match ending = Match::At(data, boundary, endings.Exchange(data + boundary - 2, boundary));
    const Match beginning =
        Match::At(data, boundary, beginnings.Exchange(data + boundary, boundary));
    const Match match{std::max(ending.bits, beginning.bits)};
    if (match.offset() == 0) continue;

    const size_t first = std::max(boundary - match.bytes_before(), written);
    const size_t limit = std::min(first + snappy_format::kMaxShort, text.size()) - boundary;
    const size_t end =
        boundary + CommonLength(data + boundary, data + boundary - match.offset(), limit);
    if (end - first < kMinMatch) continue;
    snappy_format::AppendLiteral(text.subspan(written, first - written), out);
    snappy_format::AppendCopy(end - first, match.offset(), out);
    written = end;
  }
  snappy_format::AppendLiteral(text.subspan(written), out);
}

}  // namespace bayou::parquet
