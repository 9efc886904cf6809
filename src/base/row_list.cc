#include "base/row_list.h"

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

}  // namespace bayou
