#include <memory>

#include <unistd.h>

#include "commands.h"
#include "session_arguments.h"
#include "shell/shell.h"
#include "signal_watch.h"

namespace bayou::cli {
namespace {

struct ShellArguments {
  Parameters parameters;
  SessionArguments session;
};

int Run(const ShellArguments& arguments) {
  if (isatty(STDIN_FILENO) == 0 || isatty(STDOUT_FILENO) == 0) {
    throw UsageError("The shell needs a terminal. For a file or a pipe, use `bayou sql`.");
  }
  BlockStopSignals();
  return Shell(arguments.session, arguments.parameters).Run();
}

}  // namespace

Command ShellCommand() {
  const auto arguments = std::make_shared<ShellArguments>();
  Command command{.name = "shell",
                  .help = "Type statements, with history and completion",
                  .examples = {"bayou", "bayou --warehouse /data/lake", "bayou --dry-run"},
                  .arguments = {ParameterArgument(arguments->parameters),
                                DryRunArgument(arguments->parameters)},
                  .run = [arguments] { return Run(*arguments); }};
  AddSessionArguments(command, arguments->session);
  return command;
}

}  // namespace bayou::cli
