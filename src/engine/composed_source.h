// Sources that are made of others.

#pragma once

#include <memory>
#include <vector>

#include "engine/source.h"

namespace bayou::engine {

using SourcePtr = std::shared_ptr<const Source>;

// Some columns of `source`, in any order. They keep their names, which predicates use.
SourcePtr PickColumns(SourcePtr source, std::vector<size_t> columns);

// The rows of one source after another. There is at least one, and all have one schema.
SourcePtr Concatenate(std::vector<SourcePtr> sources);

}  // namespace bayou::engine
