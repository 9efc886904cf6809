#include "shell.h"

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <iomanip>
#include <sstream>
#include <utility>
#include <vector>

#include "bayou/secrets.h"
#include "completion.h"
#include "inspection.h"
#include "output.h"
#include "signal_watch.h"

namespace bayou::cli {
namespace {

constexpr const char* kHelp = R"(A statement ends with a semicolon, and may take several lines.
Tab completes, Ctrl-R searches the history, Ctrl-C cancels, and Ctrl-D leaves.

  .tables                 List the tables and views
  .describe TABLE         Sizes, columns, features, and what maintenance would help
  .history TABLE          The table's versions
  .diff TABLE V1 [V2]     The rows that differ between two versions
  .dryrun on|off          Only report what writes would do
  .format table|csv|json  How rows are printed; only tables are cut to fit
  .rows N|all             How many rows a table shows
  .quit
)";

constexpr std::array kShellCommands = {".describe", ".diff", ".dryrun", ".format", ".help",
                                       ".history",  ".quit", ".rows",   ".tables"};

std::string HistoryFile() {
  if (const char* chosen = std::getenv("BAYOU_HISTORY")) return chosen;
  if (const char* state = std::getenv("XDG_STATE_HOME"); state != nullptr && *state != '\0') {
    return std::string(state) + "/bayou/history";
  }
  const char* home = std::getenv("HOME");
  return home != nullptr ? std::string(home) + "/.local/state/bayou/history" : "";
}

std::string Trim(const std::string& text, const char* characters) {
  const size_t first = text.find_first_not_of(characters);
  if (first == std::string::npos) return "";
  return text.substr(first, text.find_last_not_of(characters) + 1 - first);
}

// What is for the shell and not for the engine: a dot and a word, or a word that people try first.
bool IsShellCommand(const std::string& text) {
  return text.starts_with('.') || text == "help" || text == "quit" || text == "exit";
}

// Whether a word on the next line would begin a statement of its own.
bool HasEnded(const std::string& script) { return SplitStatements(script + "\nx").back() == "x"; }

std::string Summary(const Result& result, const Printed& printed, double seconds) {
  std::ostringstream text;
  if (printed.has_more) {
    text << "The first " << printed.rows << " rows (.rows shows more), ";
  } else if (result.is_query()) {
    text << printed.rows << (printed.rows == 1 ? " row, " : " rows, ");
  } else {
    text << (result.is_dry_run() ? "Nothing written, " : "OK, ");
  }
  text << std::fixed << std::setprecision(3) << seconds << " s\n";
  return text.str();
}

}  // namespace

Shell::Shell(const SessionArguments& arguments, Parameters parameters)
    : session_(arguments.options),
      parameters_(std::move(parameters)),
      format_(arguments.format),
      editor_(HistoryFile(), [this](std::string_view before, std::string_view after) {
        return Complete(before, after);
      }) {}

int Shell::Run() {
  WriteOutput("bayou " + std::string(Version()) +
              ". End a statement with ; and see .help for more.\n");
  while (!exit_status_) {
    const LineEditor::Input input = editor_.Read(Prompt());
    switch (input.outcome) {
      case LineEditor::Outcome::kLine:
        Enter(input.line);
        break;
      case LineEditor::Outcome::kInterrupted:
        pending_.clear();
        WriteOutput("\n");
        break;
      case LineEditor::Outcome::kEnded:
        WriteOutput("\n");
        return EXIT_SUCCESS;
      case LineEditor::Outcome::kTerminated:
        return ExitStatusFor(SIGTERM);
    }
  }
  return *exit_status_;
}

std::string Shell::Prompt() const {
  const std::string prompt = parameters_.dry_run ? "bayou (dry run)> " : "bayou> ";
  return pending_.empty() ? prompt : std::string(prompt.size() - 5, ' ') + "...> ";
}

void Shell::Enter(const std::string& line) {
  const std::string command = Trim(line, " \t\n;");
  const bool is_command = pending_.empty() && IsShellCommand(command);
  // Splitting all of a long pasted statement at each of its lines would take quadratic time.
  const bool may_end = pending_.empty() || line.find(';') != std::string::npos ||
                       line.find("*/") != std::string::npos;
  pending_ += line;
  if (!is_command && !(may_end && HasEnded(pending_))) return;

  const std::string entry = Trim(std::exchange(pending_, {}), " \t\n");
  if (entry.empty()) return;
  editor_.Remember(entry);
  if (!MayHoldSecret(entry)) editor_.Save(entry);

  if (is_command) return RunShellCommand(command);
  for (const std::string& statement : SplitStatements(entry)) {
    if (!Attempt([&](const Display& display) { RunStatement(statement, display); })) break;
  }
}

bool Shell::Attempt(const std::function<void(const Display&)>& work) {
  const SignalWatch watch(session_, SignalWatch::CtrlC::kCancels);
  bool succeeded = false;
  try {
    ProgressBar progress;
    work({&progress, TerminalWidth(), max_rows_});
    succeeded = true;
  } catch (const Error& error) {
    ReportFailure(error.what());
  } catch (const UsageError& error) {
    ReportFailure(error.what());
  }
  if (watch.received() == SIGTERM) exit_status_ = ExitStatusFor(SIGTERM);
  return succeeded && watch.received() == 0;
}

void Shell::RunStatement(const std::string& statement, const Display& display) {
  const auto start = std::chrono::steady_clock::now();
  const Result result = session_.Sql(statement, parameters_, display.control());
  const Printed printed = Print(session_, result, format_, display);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  display.progress->Remove();
  WriteOutput(Summary(result, printed, elapsed.count()));
}

void Shell::RunShellCommand(const std::string& line) {
  std::vector<std::string> words;
  std::istringstream text(line);
  for (std::string word; text >> std::quoted(word, '\'');) {
    words.push_back(word);
  }
  const std::string name = Trim(words[0], ".");
  const auto is = [&](std::string_view command, size_t arguments) {
    return name == command && words.size() == arguments + 1;
  };

  Attempt([&](const Display& display) {
    if (is("quit", 0) || is("exit", 0)) {
      exit_status_ = EXIT_SUCCESS;
    } else if (is("help", 0)) {
      WriteOutput(kHelp);
    } else if (is("tables", 0)) {
      RunStatement("SHOW TABLES", display);
    } else if (is("describe", 1)) {
      ShowDescription(session_, words[1], format_, display);
    } else if (is("history", 1)) {
      ShowHistory(session_, words[1], max_rows_, format_, display);
    } else if (is("diff", 2) || is("diff", 3)) {
      const DiffRequest request{words[1], words[2],
                                words.size() > 3 ? std::optional(words[3]) : std::nullopt};
      if (ShowDiff(session_, request, format_, display).has_more) {
        WriteOutput("There are more; see .rows.\n");
      }
    } else if (is("dryrun", 1) && (words[1] == "on" || words[1] == "off")) {
      parameters_.dry_run = words[1] == "on";
    } else if (is("format", 1)) {
      format_ = ParseFormat(words[1]);
    } else if (is("rows", 1)) {
      max_rows_ = words[1] == "all" ? std::nullopt : std::optional(ParseCount(".rows", words[1]));
    } else {
      throw UsageError("The shell does not know `" + line + "`. See .help.");
    }
  });
}

Completions Shell::Complete(std::string_view before, std::string_view after) {
  if (!pending_.empty() || !before.starts_with('.') || before.find(' ') != std::string::npos) {
    return CompleteSql(session_, pending_ + std::string(before), after);
  }
  Completions completions{before.size()};
  for (const std::string_view command : kShellCommands) {
    if (command.starts_with(before)) completions.words.emplace_back(command);
  }
  return completions;
}

}  // namespace bayou::cli
