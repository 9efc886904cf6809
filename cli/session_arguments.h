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

// --param and --dry-run, which fill `parameters`.
Argument ParameterArgument(Parameters& parameters);
Argument DryRunArgument(Parameters& parameters);

}  // namespace bayou::cli
