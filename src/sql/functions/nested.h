#pragma once

#include <cstddef>
#include <span>

#include "sql/functions/compose.h"

namespace bayou::sql {

// `value`, with `leaf` applied to every part of it at `path`: positions in DataType::fields.
Term TransformAt(const Term& value, std::span<const size_t> path, Context& context,
                 const Transform& leaf);

}  // namespace bayou::sql
