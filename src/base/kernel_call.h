// How the SQL front end calls the engine's kernels. DuckDB knows them all as one function:
//
//   kernel('<encoded KernelCall>', argument, ...)
//
// The first argument carries Spark's types, which DuckDB's cannot tell apart.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/type.h"

namespace bayou {

inline constexpr std::string_view kKernelFunction = "kernel";
// The same, for a kernel that raises no error. DuckDB may run it on a dictionary's values, and
// ahead of other filters.
inline constexpr std::string_view kInfallibleKernelFunction = "infallible_kernel";
// The same, but DuckDB never folds, shares or moves a call of it.
inline constexpr std::string_view kVolatileKernelFunction = "volatile_kernel";

struct KernelCall {
  std::string name;
  DataType result;
  std::vector<DataType> arguments;
  // The session's time zone.
  std::string zone_id;
  // Whether an error on a row gives NULL instead, as in the try_ functions.
  bool lenient = false;

  std::string Encode() const;
  static KernelCall Decode(std::string_view text);
};

}  // namespace bayou
