#pragma once

#include "base/type.h"
#include "parquet/format/schema.h"

namespace bayou::parquet {

// The fields that Spark infers for the children of a node. Timestamps in nanoseconds, which Spark
// refuses, are cut to microseconds.
Schema InferFields(const Node& parent);

}  // namespace bayou::parquet
