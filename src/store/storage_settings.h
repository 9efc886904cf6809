#pragma once

#include <string_view>

namespace bayou::store {

// Whether a name is one of Hadoop's for its file systems. ObjectStore::Configure takes those too.
inline bool IsHadoopSetting(std::string_view name) {
  return name.starts_with("fs.") || name.starts_with("spark.hadoop.fs.");
}

}  // namespace bayou::store
