#include "inspection.h"

#include <algorithm>

#include "health_report.h"
#include "output.h"
#include "sql_text.h"
#include "terminal.h"
#include "text_rows.h"

namespace bayou::cli {
namespace {

// Engines and operations name their counts differently. An insert's is numOutputRows, which in a
// MERGE includes the rows that were only copied.
constexpr const char* kHistorySummary = R"(
  SELECT version, date_trunc('SECOND', timestamp) AS timestamp, operation,
         coalesce(m.numTargetRowsInserted, m.num_target_rows_inserted, m.numOutputRows,
                  m.num_added_rows, '') AS inserted,
         coalesce(m.numTargetRowsUpdated, m.num_target_rows_updated, m.numUpdatedRows,
                  m.num_updated_rows, '') AS updated,
         coalesce(m.numTargetRowsDeleted, m.num_target_rows_deleted, m.numDeletedRows,
                  m.num_deleted_rows, '') AS deleted,
         concat_ws(' ', userMetadata, array_join(transform(
           filter(map_entries(operationParameters), p -> p.value NOT IN ('', '[]', '{}')),
           p -> concat(p.key, '=', p.value)), ' ')) AS details
  FROM (SELECT *, operationMetrics AS m FROM history) ORDER BY version DESC)";

Parameters NameTable(const std::string& table) {
  return {.named = {{"table", StringLiteral(TableName(table))}}};
}

std::string VersionLiteral(const std::string& text) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  return !text.empty() && std::ranges::all_of(text, is_digit) ? text : StringLiteral(text);
}

}  // namespace

void ShowHistory(Session& session, const std::string& table, std::optional<int64_t> limit,
                 Format format, const Display& display) {
  const std::string statement =
      "DESCRIBE HISTORY IDENTIFIER(:table)" + (limit ? " LIMIT " + std::to_string(*limit) : "");
  Result history = session.Sql(statement, NameTable(table), display.control());
  if (format == Format::kTable) {
    history = session.Sql(kHistorySummary, {.tables = {{"history", history}}});
  }
  Print(session, history, format, display);
}

Printed ShowDiff(Session& session, const DiffRequest& request, Format format,
                 const Display& display) {
  Parameters parameters = NameTable(request.table);
  parameters.named["old"] = VersionLiteral(request.from);
  parameters.named["new"] = request.to ? VersionLiteral(*request.to) : "NULL";
  std::string arguments = ":table, :old, :new";
  for (const std::string& key : request.keys) {
    arguments += ", " + StringLiteral(key);
  }
  const Result rows =
      session.Sql("SELECT * FROM table_diff(" + arguments + ")", parameters, display.control());
  return Print(session, rows, format, display);
}

void ShowDescription(Session& session, const std::string& table, Format format,
                     const Display& display) {
  const std::string columns = format == Format::kTable ? "to_json(struct(*))" : "*";
  const Result health = session.Sql("SELECT " + columns + " FROM table_health(:table)",
                                    NameTable(table), display.control());
  if (format != Format::kTable) {
    Print(session, health, format, display);
    return;
  }
  BufferedOutput out(display.progress);
  out.text = HealthReport(FetchText(health)[0][0]);
  out.Flush();
}

void ShowProblems(Session& session, const std::string& table, bool checks_statistics, Format format,
                  const Display& display) {
  const std::string depth = checks_statistics ? " WITH STATISTICS" : "";
  const Result problems =
      session.Sql("CHECK TABLE IDENTIFIER(:table)" + depth, NameTable(table), display.control());
  const std::vector<Line> lines = FetchText(problems);
  if (format == Format::kTable) {
    BufferedOutput out(display.progress);
    out.text = lines.empty() ? "No problems found.\n" : "";
    for (const Line& line : lines) {
      out.text +=
          MakeHarmless(line[0] + ": [" + line[1] + "] " + line[3], LineBreaks::kEscape) + "\n";
    }
    out.Flush();
  } else {
    Print(session, problems, format, display);
  }
  if (std::ranges::any_of(lines, [](const Line& line) { return line[0] == "error"; })) {
    throw Error("DELTA_TABLE_DAMAGED", table + " is damaged.");
  }
}

}  // namespace bayou::cli
