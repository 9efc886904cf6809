#pragma once

#include <cstdint>
#include <string_view>

namespace bayou {

// How far a statement is in one of its stages. Each stage counts from zero.
struct Progress {
  std::string_view stage;  // A constant such as "reading". Empty if there is nothing to count.
  int64_t done = 0;
  int64_t total = 0;
};

}  // namespace bayou
