#pragma once

#include <optional>
#include <string>

#include "command.h"

namespace bayou::cli {

// Where a subcommand's SQL comes from: `text`, or else `file`, or else standard input.
struct ScriptArguments {
  std::optional<std::string> text;
  std::optional<std::string> file;
};

// Adds SQL and --file, which fill `script`. It must outlive `command`.
void AddScriptArguments(Command& command, ScriptArguments& script);

std::string ReadScript(const ScriptArguments& script);

}  // namespace bayou::cli
