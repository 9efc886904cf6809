#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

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
  SessionArguments session;
};

// Runs the statements in order, up to the first failure.
int Run(const SqlArguments& arguments) {
  const std::vector<std::string> statements = SplitStatements(ReadScript(arguments.script));
  BlockStopSignals();
  Session session(arguments.session.options);
  const SignalWatch watch(session);

  for (size_t i = 0; i < statements.size(); ++i) {
    try {
      if (watch.received() != 0) throw Error("OPERATION_CANCELED", "The script was interrupted.");
      Print(session, session.Sql(statements[i], arguments.parameters), arguments.session.format);
    } catch (const Error& error) {
      const std::string place =
          "\n(in statement " + std::to_string(i + 1) + " of " + std::to_string(statements.size());
      ReportFailure(error.what() + (statements.size() > 1 ? place + ")" : ""));
      return watch.received() != 0 ? ExitStatusFor(watch.received()) : EXIT_FAILURE;
    }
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
                   "bayou sql --format csv 'SELECT * FROM delta.`/data/orders`' > orders.csv"},
      .run = [arguments] { return Run(*arguments); }};
  AddScriptArguments(command, arguments->script);
  command.arguments.push_back(ParameterArgument(arguments->parameters));
  AddSessionArguments(command, arguments->session);
  return command;
}

}  // namespace bayou::cli
