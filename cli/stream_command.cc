#include <atomic>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>

#include "bayou/stream.h"
#include "commands.h"
#include "output.h"
#include "session_arguments.h"
#include "signal_watch.h"
#include "sql_text.h"

namespace bayou::cli {
namespace {

struct StreamArguments {
  StreamSource source;
  std::optional<std::string> select;
  StreamSink sink;
  Trigger trigger{Trigger::Kind::kAvailableNow};
  SessionArguments session;
};

std::string ReportOn(const BatchProgress& batch, Format format) {
  int64_t rows = 0;
  for (const BatchProgress::Source& source : batch.sources) {
    rows += source.input_rows;
  }
  const std::string id = std::to_string(batch.batch_id);
  const std::string count = std::to_string(rows);
  const std::string millis = std::to_string(batch.duration / std::chrono::milliseconds(1));
  const std::string skipped = batch.skipped ? "true" : "false";
  if (format == Format::kCsv) return id + "," + count + "," + millis + "," + skipped + "\n";
  if (format == Format::kJson) {
    return R"({"batch_id":)" + id + R"(,"input_rows":)" + count + R"(,"millis":)" + millis +
           R"(,"skipped":)" + skipped + "}\n";
  }
  if (batch.skipped) return "skipped: the table holds this transaction version already\n";
  return "batch " + id + ": " + count + (rows == 1 ? " row in " : " rows in ") + millis + " ms\n";
}

int Run(StreamArguments arguments) {
  if (arguments.sink.table.empty() == arguments.sink.statement.empty()) {
    throw UsageError("Give either --into or --each.");
  }
  if (arguments.source.format == "delta") arguments.source.from = TableName(arguments.source.from);
  if (!arguments.sink.table.empty()) arguments.sink.table = TableName(arguments.sink.table);

  BlockStopSignals();
  Session session(arguments.session.options);
  const SignalWatch watch(session);
  const Format format = arguments.session.format;
  // The query would report the exception of a closed pipe as a failure of its own.
  std::atomic<bool> is_pipe_closed = false;
  const auto report = [&](const BatchProgress& batch) {
    try {
      WriteOutput(ReportOn(batch, format));
    } catch (const ClosedPipe&) {
      is_pipe_closed = true;
      throw;
    }
  };
  try {
    Result rows = ReadStream(session, arguments.source);
    if (arguments.select) {
      // A command would run at once, outside of any batch.
      rows = session.Sql("SELECT * FROM (" + *arguments.select + "\n)",
                         {.tables = {{"source", rows}}});
    }
    if (format == Format::kCsv) WriteOutput("batch_id,input_rows,millis,skipped\n");
    StreamingQuery query(session, rows, arguments.sink, arguments.trigger, report);
    query.AwaitTermination(std::nullopt, [&] {
      if (watch.received() != 0) session.Interrupt();
    });
  } catch (const Error& error) {
    if (error.error_class() == "STREAMING_CHECKPOINT_MISSING") {
      throw UsageError("Give --txn-app-id or --checkpoint, by which a restart finds its place.");
    }
    if (is_pipe_closed) throw ClosedPipe();
    if (watch.received() == 0) throw;
    return ExitStatusFor(watch.received());
  }
  return EXIT_SUCCESS;
}

std::vector<Argument> SourceArguments(StreamArguments& stream) {
  StreamSource& source = stream.source;
  return {
      {"--from", "TABLE|DIR", "A Delta table's name or path, or a folder of files",
       [&](const std::string& from) { source.from = from; }, /*required=*/true},
      {"--from-format", "FORMAT", "delta (the default), csv, json or parquet",
       [&](const std::string& format) { source.format = format; }},
      Assignments(
          "--read-option", "An option of readStream, such as readChangeFeed=true",
          [&](const std::string& name, const std::string& value) { source.options[name] = value; }),
      {"--select", "QUERY", "Transform the rows, which the query finds in `source`",
       [&](const std::string& query) { stream.select = query; }},
  };
}

std::vector<Argument> SinkArguments(StreamArguments& stream) {
  StreamSink& sink = stream.sink;
  const auto option = [&sink](const char* name) {
    return [&sink, name](const std::string& value) { sink.options[name] = value; };
  };
  return {
      {"--into", "TABLE", "Append to this table, and create it if need be",
       [&](const std::string& table) { sink.table = table; }},
      {"--each", "STATEMENT", "Or run this write for each batch, which it finds in `batch`",
       [&](const std::string& statement) { sink.statement = statement; }},
      {"--partition-by", "COLUMN", "Partition a new table by this column",
       [&](const std::string& column) { sink.partition_by.push_back(column); },
       /*required=*/false, /*repeats=*/true},
      Assignments(
          "--write-option", "An option of writeStream, such as mergeSchema=true",
          [&](const std::string& name, const std::string& value) { sink.options[name] = value; }),
      {"--txn-app-id", "NAME", "Name the stream, so that a restart goes on where it stopped",
       option("txnAppId")},
      {"--checkpoint", "DIR", "Or name it by a checkpoint folder", option("checkpointLocation")},
      {"--txn-version", "N", "Write all available input as this version, or skip it",
       option("txnVersion")},
      {"--every", "INTERVAL", "Keep running, and look for input this often: '10 seconds'",
       [&](const std::string& interval) {
         stream.trigger = {Trigger::Kind::kContinual, interval};
       }},
  };
}

}  // namespace

Command StreamCommand() {
  const auto arguments = std::make_shared<StreamArguments>();
  Command command{
      .name = "stream",
      .help = "Write what is new in a table or a folder to a table, exactly once",
      .examples = {"bayou stream --txn-app-id load --from landing --from-format json --into events",
                   R"(bayou stream --txn-app-id big --from orders --into big --every "1 minute" \)",
                   R"(  --select "SELECT * FROM source WHERE amount > 100")",
                   R"(bayou stream --txn-app-id sync --from changes \)",
                   R"(  --each "APPLY CHANGES INTO users FROM batch KEYS (id) SEQUENCE BY seq")"},
      .arguments = SourceArguments(*arguments),
      .run = [arguments] { return Run(*arguments); }};
  const std::vector<Argument> sink = SinkArguments(*arguments);
  command.arguments.insert(command.arguments.end(), sink.begin(), sink.end());
  AddSessionArguments(command, arguments->session);
  return command;
}

}  // namespace bayou::cli
