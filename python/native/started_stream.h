#pragma once

#include "bayou/arrow.h"

namespace bayou::python {

// Takes over `stream`, computes its first batch now, and returns a stream of all its batches.
ArrowArrayStream StartStream(ArrowArrayStream stream);

}  // namespace bayou::python
