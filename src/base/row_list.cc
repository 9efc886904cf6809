#include "base/row_list.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace bayou {

void ListRowsExcept(std::span<const uint32_t> excluded, std::span<uint32_t> rows) {
  auto next = rows.begin();
  uint32_t row = 0;
  for (const uint32_t gap : excluded) {
    while (row < gap) {
      *next++ = row++;
    }
    ++row;
  }
  std::iota(next, rows.end(), row);
}

// A radix sort, from the lowest digit up.
void SortRows(std::vector<uint32_t>& rows, std::span<const int64_t> keys) {
  constexpr int kDigitBits = 11;
  constexpr size_t kFewRows = 128;
  if (rows.size() < kFewRows) {
    std::ranges::stable_sort(rows, {}, [&](uint32_t row) { return keys[row]; });
    return;
  }

  const auto [least, greatest] = std::ranges::minmax(keys);
  const int bits = std::bit_width(static_cast<uint64_t>(greatest - least));
  std::vector<uint32_t> sorted(rows.size());
  for (int shift = 0; shift < bits; shift += kDigitBits) {
    std::array<uint32_t, 1 << kDigitBits> starts{};
    const auto digit = [&, base = least](int64_t key) {
      return (key - base) >> shift & (starts.size() - 1);
    };
    for (const int64_t key : keys) {
      ++starts[digit(key)];
    }
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), uint32_t{0});
    for (const uint32_t row : rows) {
      sorted[starts[digit(keys[row])]++] = row;
    }
    rows.swap(sorted);
  }
}

}  // namespace bayou
