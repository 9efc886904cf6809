// A column keeps the CHAR and VARCHAR types inside it as one declared type, in its metadata. To
// edit fields, that text is spread over them, and gathered again afterwards.

#pragma once

#include <optional>

#include "base/type.h"
#include "sql/parser.h"

namespace bayou::commands {

// Afterwards, only strings have a declared type, each its own: elements, keys and values too.
Field SpreadLengthLimits(Field column);
Schema SpreadLengthLimits(Schema schema);
Schema GatherLengthLimits(Schema schema);

// Of a string, after spreading.
std::optional<sql::LengthLimit> LengthLimitOf(const Field& field);

}  // namespace bayou::commands
