// Parses the command line, runs the subcommand, and turns its outcome into an exit status.

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>
#include <unistd.h>

#include "bayou/session.h"
#include "commands.h"
#include "output.h"
#include "signal_watch.h"

namespace bayou::cli {
namespace {

constexpr int kUsageStatus = 2;

constexpr const char* kExitStatuses = R"(
EXIT STATUS:
  0 success, 1 failure, 2 wrong arguments, 130 Ctrl-C, 141 output closed)";

void Declare(const Argument& argument, CLI::App& app) {
  const bool is_positional = !argument.names.starts_with('-');
  if (!is_positional && argument.value_name.empty()) {
    app.add_flag_callback(argument.names, [&argument] { argument.take(""); }, argument.help);
    return;
  }
  CLI::Option* option =
      app.add_option_function<std::string>(argument.names, argument.take, argument.help);
  option->option_text(is_positional ? " " : argument.value_name)->required(argument.required);
  if (argument.repeats) option->trigger_on_parse();
}

void Declare(const Command& command, CLI::App& parent) {
  CLI::App& app = *parent.add_subcommand(command.name, command.help);
  for (const Argument& argument : command.arguments) {
    Declare(argument, app);
  }
  std::string footer = "EXAMPLES:\n";
  for (const std::string& example : command.examples) {
    footer += "  " + example + "\n";
  }
  app.footer(footer + kExitStatuses);
}

int RefuseUsage(const std::string& reason, const CLI::App& app) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  const std::string name = chosen.empty() ? "" : chosen[0]->get_name() + " ";
  ReportFailure(reason + "\nSee `bayou " + name + "--help`.");
  return kUsageStatus;
}

// Whether the word after `option` is its value.
bool TakesValue(const std::string& option) {
  return option.starts_with('-') && option != "--dry-run" && option.find('=') == std::string::npos;
}

// Puts the subcommand first. Without one, the arguments are the shell's, or those of a script that
// is piped in. CLI11 takes them last first.
std::vector<std::string> ArgumentsToParse(std::vector<std::string> words,
                                          const std::vector<Command>& commands) {
  const std::string first = words.empty() ? "-" : words[0];
  if (first.starts_with('-') && first != "-h" && first != "--help" && first != "--version") {
    size_t at = 0;
    while (at < words.size() && words[at].starts_with('-')) {
      at += TakesValue(words[at]) ? 2 : 1;
    }
    if (at < words.size() && std::ranges::count(commands, words[at], &Command::name) > 0) {
      std::rotate(words.begin(), words.begin() + at, words.begin() + at + 1);
    } else {
      words.insert(words.begin(), isatty(STDIN_FILENO) != 0 ? "shell" : "sql");
    }
  }
  std::ranges::reverse(words);
  return words;
}

int Main(int argc, char** argv) {
  CLI::App app("Spark SQL on Delta Lake tables, without a JVM.", "bayou");
  app.set_version_flag("--version", "bayou " + std::string(Version()));
  app.get_formatter()->enable_footer_formatting(false);
  app.require_subcommand(1);
  app.footer("Alone, `bayou` opens the shell. `bayou SUBCOMMAND --help` has examples.");
  const std::vector<Command> commands = AllCommands();
  for (const Command& command : commands) {
    Declare(command, app);
  }

  // A closed pipe unwinds like a failure, so that the session removes its spill files.
  std::signal(SIGPIPE, SIG_IGN);
  try {
    app.parse(ArgumentsToParse({argv + 1, argv + argc}, commands));
    const std::string& chosen = app.get_subcommands()[0]->get_name();
    return std::ranges::find(commands, chosen, &Command::name)->run();
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::RequiredError& error) {
    const bool is_unknown = app.get_subcommands().empty();
    return RefuseUsage(
        is_unknown ? "There is no subcommand " + std::string(argv[1]) + "." : error.what(), app);
  } catch (const CLI::ParseError& error) {
    return RefuseUsage(error.what(), app);
  } catch (const UsageError& error) {
    return RefuseUsage(error.what(), app);
  } catch (const ClosedPipe&) {
    return ExitStatusFor(SIGPIPE);
  } catch (const Error& error) {
    ReportFailure(error.what());
  } catch (const std::exception& error) {
    ReportFailure(Error("INTERNAL_ERROR", error.what()).what());
  }
  return EXIT_FAILURE;
}

}  // namespace
}  // namespace bayou::cli

int main(int argc, char** argv) { return bayou::cli::Main(argc, argv); }
