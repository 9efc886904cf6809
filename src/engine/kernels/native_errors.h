// Reads the messages of errors that come out of DuckDB.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "bayou/error.h"

namespace bayou::engine {

// The Error whose text `message` is, or Spark's for a failure that DuckDB words in a known way.
std::optional<Error> RecognizeError(std::string_view message);

// DuckDB quotes the generated SQL on later lines.
std::string FirstLine(std::string_view message);

}  // namespace bayou::engine
