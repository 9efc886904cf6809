// Spark's casts, in ANSI mode.

#pragma once

#include <string>

#include "engine/kernels/batch.h"

namespace bayou::engine {

class Row;

// Converts `from` to the type of `to`. A value that does not fit throws, or is left NULL if the row
// is lenient. Text is borrowed from `from` only if both are strings or binaries.
void Convert(Cell from, Target to, Row& row);

// Casts text to a primitive type other than string and binary. Returns whether it could.
bool ConvertText(std::string_view text, Target to, Row& row);

// `value` cast to a string.
std::string Spell(Cell value, Row& row);

// `value` for a message, with timestamps in UTC.
std::string Show(Cell value);

}  // namespace bayou::engine
