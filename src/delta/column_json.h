// Converts between rows of nested columns and JSON. Checkpoints hold the same actions as commits,
// so one parser and one writer serve both.

#pragma once

#include <cstddef>

#include "base/column.h"
#include "base/json_writer.h"
#include "delta/json.h"

namespace bayou::delta {

// NULL members of structs are left out, and so are binaries and variants.
void WriteRow(const Column& column, size_t row, JsonWriter& writer);

// What does not fit the column's type becomes NULL.
void AppendRow(const Json& json, Column& column);

}  // namespace bayou::delta
