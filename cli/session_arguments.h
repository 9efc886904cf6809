#pragma once

#include "bayou/session.h"
#include "command.h"
#include "formats.h"

namespace bayou::cli {

// What every subcommand that opens a session takes.
struct SessionArguments {
  Options options;
  Format format = Format::kTable;
};

// Adds the options that fill `session`, which must outlive `command`.
void AddSessionArguments(Command& command, SessionArguments& session);

// --param, which fills `parameters`.
Argument ParameterArgument(Parameters& parameters);

// `text` as a string in Spark SQL.
std::string StringLiteral(const std::string& text);

}  // namespace bayou::cli
