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

// `text` as a string in Spark SQL.
std::string StringLiteral(const std::string& text);
// `name` in backticks.
std::string QuotedName(const std::string& name);
// A table's name or path, as SQL names it. A word is a path only if it leads to a table's log.
std::string TableName(const std::string& table);

}  // namespace bayou::cli
