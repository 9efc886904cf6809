#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace bayou {

// Fills `rows` with the first rows from 0 on that are not `excluded`, which must ascend and lie
// among or directly after them.
void ListRowsExcept(std::span<const uint32_t> excluded, std::span<uint32_t> rows);

// Sorts `rows` stably by their `keys`, which are not negative. It lists each row of `keys` once.
void SortRows(std::vector<uint32_t>& rows, std::span<const int64_t> keys);

}  // namespace bayou
