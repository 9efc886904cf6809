#pragma once

#include <memory>

#include "bayou/arrow.h"
#include "engine/source.h"

namespace bayou::engine {

// Reads `stream` to its end and releases it, also on failure. The source holds on to the stream's
// arrays, since a stream can be read only once.
std::shared_ptr<const Source> MakeArrowSource(ArrowArrayStream& stream);

}  // namespace bayou::engine
