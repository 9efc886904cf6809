// `bayou history`, `bayou diff`, `bayou describe` and `bayou check`.

#include <cstdlib>
#include <functional>
#include <memory>
#include <optional>
#include <sstream>
#include <string>

#include "commands.h"
#include "inspection.h"
#include "output.h"
#include "session_arguments.h"
#include "signal_watch.h"

namespace bayou::cli {
namespace {

using Show = std::function<void(Session&, const std::string& table, Format, const Display&)>;

struct InspectArguments {
  std::string table;
  SessionArguments session;
};

int Run(const InspectArguments& arguments, const Show& show) {
  BlockStopSignals();
  Session session(arguments.session.options);
  const SignalWatch watch(session);
  try {
    ProgressBar progress;
    show(session, arguments.table, arguments.session.format, {.progress = &progress});
  } catch (const Error& error) {
    ReportFailure(error.what());
    return watch.received() != 0 ? ExitStatusFor(watch.received()) : EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}

// Puts TABLE before the arguments of `command`, and those of a session after them.
Command Inspecting(Command command, Show show) {
  const auto arguments = std::make_shared<InspectArguments>();
  command.arguments.insert(
      command.arguments.begin(),
      {"TABLE", "", "A table's name, path or URL",
       [&table = arguments->table](const std::string& text) { table = text; }, /*required=*/true});
  AddSessionArguments(command, arguments->session);
  command.run = [arguments, show = std::move(show)] { return Run(*arguments, show); };
  return command;
}

}  // namespace

Command HistoryCommand() {
  const auto limit = std::make_shared<std::optional<int64_t>>();
  return Inspecting(
      {.name = "history",
       .help = "List a table's versions, the latest first",
       .examples = {"bayou history orders -n 5", "bayou history /data/orders --format json"},
       .arguments = {{"-n,--limit", "N", "List only the last N versions",
                      [limit](const std::string& text) { *limit = ParseCount("--limit", text); }}}},
      [limit](Session& session, const std::string& table, Format format, Display display) {
        display.width = TerminalWidth();
        ShowHistory(session, table, *limit, format, display);
      });
}

Command DiffCommand() {
  const auto request = std::make_shared<DiffRequest>();
  const auto add_keys = [request](const std::string& list) {
    std::istringstream keys(list);
    for (std::string key; std::getline(keys, key, ',');) {
      request->keys.push_back(key);
    }
  };
  return Inspecting(
      {.name = "diff",
       .help = "Show the rows that differ between two versions of a table",
       .examples = {"bayou diff orders 3", "bayou diff orders 3 5 --key order_id",
                    "bayou diff /data/orders '2024-01-31 08:00' --format csv"},
       .arguments = {{"V1", "", "A version, or a timestamp",
                      [request](const std::string& text) { request->from = text; },
                      /*required=*/true},
                     {"V2", "", "Another; by default the latest version",
                      [request](const std::string& text) { request->to = text; }},
                     {"-k,--key", "COLUMN,...", "Show a changed row with these keys as an update",
                      add_keys, /*required=*/false, /*repeats=*/true}}},
      [request](Session& session, const std::string& table, Format format, const Display& display) {
        request->table = table;
        ShowDiff(session, *request, format, display);
      });
}

Command DescribeCommand() {
  return Inspecting(
      {.name = "describe",
       .help = "Show a table's sizes, columns and features, and what maintenance would help",
       .examples = {"bayou describe orders", "bayou describe /data/orders --format json"}},
      ShowDescription);
}

Command CheckCommand() {
  const auto statistics = std::make_shared<bool>(false);
  return Inspecting(
      {.name = "check",
       .help = "Verify a table's log, files and deletion vectors, and fail if it is damaged",
       .examples = {"bayou check orders", "bayou check /data/orders --statistics"},
       .arguments = {{"--statistics", "", "Also read every row, and compare the log's statistics",
                      [statistics](const std::string&) { *statistics = true; }}}},
      [statistics](Session& session, const std::string& table, Format format,
                   const Display& display) {
        ShowProblems(session, table, *statistics, format, display);
      });
}

}  // namespace bayou::cli
