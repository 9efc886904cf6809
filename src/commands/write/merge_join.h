#pragma once

#include <memory>
#include <span>
#include <string>

#include "commands/write/source_keys.h"

namespace bayou::commands {

// How a MERGE joins its target `t` with its source `s`, for those who split that join.
struct MergeJoin {
  // It gives the same rows at each scan.
  std::shared_ptr<const engine::Source> source;
  std::string condition;
  std::span<const JoinKey> keys;
};

}  // namespace bayou::commands
