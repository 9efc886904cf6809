#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bayou::engine {

// One step of a path such as $.a['b c'][0][*].
struct PathStep {
  enum class Kind { kField, kIndex, kEveryElement };

  Kind kind = Kind::kField;
  std::string name;
  size_t index = 0;
};

// Empty if `path` is malformed.
std::optional<std::vector<PathStep>> ParsePath(std::string_view path);

}  // namespace bayou::engine
