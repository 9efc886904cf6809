#include <cstdlib>
#include <memory>
#include <optional>
#include <string>

#include "bayou/script.h"
#include "commands.h"
#include "output.h"
#include "script.h"
#include "session_arguments.h"
#include "signal_watch.h"

namespace bayou::cli {
namespace {

struct SqlArguments {
  ScriptArguments script;
  Parameters parameters;
  std::optional<std::string> app_id;
  std::optional<int64_t> version;
  SessionArguments session;
};

std::optional<TransactionId> TransactionOf(const SqlArguments& arguments) {
  if (arguments.app_id.has_value() != arguments.version.has_value()) {
    throw UsageError("--txn-app-id and --txn-version go together: give both, or neither.");
  }
  if (!arguments.app_id) return std::nullopt;
  return TransactionId{*arguments.app_id, *arguments.version};
}

std::string PlaceIn(const Script& script) {
  if (script.size() < 2 || script.position() == 0) return "";
  return "\n(in statement " + std::to_string(script.position()) + " of " +
         std::to_string(script.size()) + ")";
}

// Runs the statements in order, up to the first failure.
int Run(const SqlArguments& arguments) {
  const std::optional<TransactionId> id = TransactionOf(arguments);
  const std::string text = ReadScript(arguments.script);
  BlockStopSignals();
  Session session(arguments.session.options);
  const SignalWatch watch(session);

  Script script(session, text, arguments.parameters, id);
  try {
    while (script.has_next()) {
      if (watch.received() != 0) throw Error("OPERATION_CANCELED", "The script was interrupted.");
      ProgressBar progress;
      Print(session, script.Next(progress.control()), arguments.session.format, {&progress});
    }
  } catch (const Error& error) {
    ReportFailure(error.what() + PlaceIn(script));
    return watch.received() != 0 ? ExitStatusFor(watch.received()) : EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}

}  // namespace

Command SqlCommand() {
  const auto arguments = std::make_shared<SqlArguments>();
  Command command{
      .name = "sql",
      .help = "Run Spark SQL statements, separated by semicolons",
      .examples = {R"(bayou sql "SELECT * FROM orders LIMIT 10")",
                   "bayou sql --warehouse /data/lake -f nightly.sql",
                   R"(bayou sql --param day=2024-01-31 "DELETE FROM events WHERE day = :day")",
                   R"(bayou sql --dry-run "UPDATE orders SET status = 'late' WHERE id = 7")",
                   "bayou sql --format csv 'SELECT * FROM delta.`/data/orders`' > orders.csv"},
      .run = [arguments] { return Run(*arguments); }};
  AddScriptArguments(command, arguments->script);
  command.arguments.push_back(ParameterArgument(arguments->parameters));
  command.arguments.push_back(DryRunArgument(arguments->parameters));
  command.arguments.insert(
      command.arguments.end(),
      {{"--txn-app-id", "NAME", "Run the script once, however often it is started or killed",
        [arguments](const std::string& name) { arguments->app_id = name; }},
       {"--txn-version", "N", "The number of this run; one that has been done is skipped",
        [arguments](const std::string& text) {
          arguments->version = ParseCount("--txn-version", text);
        }}});
  AddSessionArguments(command, arguments->session);
  return command;
}

}  // namespace bayou::cli
