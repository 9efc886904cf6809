// PROTOCOL.md, "Clustered Table": the domain that lists the clustering columns by physical name.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/predicate.h"

namespace bayou::delta {

inline constexpr char kClusteringDomain[] = "delta.clustering";

// A configuration that is empty or cannot be read lists no columns: they are only a hint.
std::vector<ColumnPath> ParseClustering(std::string_view configuration);
std::string SpellClustering(const std::vector<ColumnPath>& columns);

}  // namespace bayou::delta
