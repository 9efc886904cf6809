// The subcommands. The files that end in _command.cc or _commands.cc define them.

#pragma once

#include <vector>

#include "command.h"

namespace bayou::cli {

Command SqlCommand();
Command StreamCommand();
Command ShellCommand();
Command HistoryCommand();
Command DiffCommand();
Command DescribeCommand();
Command CheckCommand();

// In the order of `bayou --help`.
inline std::vector<Command> AllCommands() {
  return {
      ShellCommand(), SqlCommand(),      StreamCommand(), HistoryCommand(),
      DiffCommand(),  DescribeCommand(), CheckCommand(),
  };
}

}  // namespace bayou::cli
