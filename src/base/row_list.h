#pragma once

#include <cstdint>
#include <span>

namespace bayou {

// Fills `rows` with the first rows from 0 on that are not `excluded`, which must ascend and lie
// among or directly after them.
void ListRowsExcept(std::span<const uint32_t> excluded, std::span<uint32_t> rows);

}  // namespace bayou
