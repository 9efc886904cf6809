// The subcommands. Each is defined in the file of its name.

#pragma once

#include <vector>

#include "command.h"

namespace bayou::cli {

Command SqlCommand();

// In the order of `bayou --help`.
inline std::vector<Command> AllCommands() {
  return {
      SqlCommand(),
  };
}

}  // namespace bayou::cli
