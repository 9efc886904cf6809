#pragma once

#include <optional>
#include <string>

#include "bayou/session.h"
#include "formats.h"

namespace bayou::cli {

// The arguments of `bayou sql`.
struct SqlCommand {
  // The script is `text`, or else the content of `file`, or else standard input.
  std::optional<std::string> text;
  std::optional<std::string> file;
  Options options;
  Parameters parameters;
  Format format = Format::kTable;
};

// Runs the statements in order, up to the first failure, and returns the exit status.
int Run(const SqlCommand& command);

}  // namespace bayou::cli
