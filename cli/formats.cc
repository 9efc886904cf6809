#include "formats.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <unistd.h>

#include "columns.h"
#include "command.h"
#include "dry_run_report.h"
#include "output.h"
#include "table_format.h"
#include "terminal.h"
#include "text_rows.h"

namespace bayou::cli {
namespace {

constexpr size_t kBytesPerWrite = 64 << 10;

using Cell = std::optional<std::string_view>;

// RFC 4180. NULL is nothing and an empty string is "", so the two stay apart.
void AppendCsvCell(Cell cell, bool on_terminal, std::string& out) {
  if (!cell) return;
  std::string harmless;
  if (on_terminal) {
    harmless = MakeHarmless(*cell, LineBreaks::kKeep);
    cell = harmless;
  }
  const auto is_special = [](char c) { return c == ',' || c == '"' || c == '\n' || c == '\r'; };
  if (!cell->empty() && std::ranges::none_of(*cell, is_special)) {
    out += *cell;
    return;
  }
  out += '"';
  for (const char c : *cell) {
    out.append(c == '"' ? 2 : 1, c);
  }
  out += '"';
}

int64_t PrintCsv(const std::vector<Column>& columns, TextRows& rows, BufferedOutput& output) {
  const bool on_terminal = isatty(STDOUT_FILENO) != 0;
  std::string& out = output.text;
  for (const Column& column : columns) {
    AppendCsvCell(column.name, on_terminal, out);
    out += ',';
  }
  out.back() = '\n';

  int64_t count = 0;
  for (; rows.Next(); ++count) {
    for (size_t i = 0; i < columns.size(); ++i) {
      AppendCsvCell(rows.Cell(i), on_terminal, out);
      out += ',';
    }
    out.back() = '\n';
    output.FlushIfFull();
  }
  return count;
}

void AppendJsonValue(Cell cell, Kind kind, bool on_terminal, std::string& out) {
  if (!cell) {
    out += "null";
  } else if (kind == Kind::kNested && on_terminal) {
    out += MakeHarmless(*cell, LineBreaks::kEscape);
  } else if (kind == Kind::kText || kind == Kind::kBinary || *cell == "NaN" ||
             cell->ends_with("Infinity")) {
    AppendJsonString(*cell, out);
  } else {
    out += *cell;
  }
}

// JSON Lines: an object a row.
int64_t PrintJson(const std::vector<Column>& columns, TextRows& rows, BufferedOutput& output) {
  const bool on_terminal = isatty(STDOUT_FILENO) != 0;
  std::vector<std::string> keys;
  for (const Column& column : columns) {
    std::string key = keys.empty() ? "{" : ",";
    AppendJsonString(column.name, key);
    keys.push_back(key + ':');
  }

  std::string& out = output.text;
  int64_t count = 0;
  for (; rows.Next(); ++count) {
    for (size_t i = 0; i < columns.size(); ++i) {
      out += keys[i];
      AppendJsonValue(rows.Cell(i), columns[i].kind, on_terminal, out);
    }
    out += "}\n";
    output.FlushIfFull();
  }
  return count;
}

}  // namespace

Format ParseFormat(const std::string& name) {
  if (name == "table") return Format::kTable;
  if (name == "csv") return Format::kCsv;
  if (name == "json") return Format::kJson;
  throw UsageError("The formats are table, csv and json, and not " + name + ".");
}

void BufferedOutput::Flush() {
  if (progress_ != nullptr) progress_->Remove();
  WriteOutput(text);
  text.clear();
}

void BufferedOutput::FlushIfFull() {
  if (text.size() >= kBytesPerWrite) Flush();
}

Printed Print(Session& session, const Result& result, Format format, const Display& display) {
  const std::vector<Column> columns = ColumnsOf(result);
  if (columns.empty()) return {};
  if (result.is_dry_run() && format == Format::kTable) {
    PrintDryRun(session, result, display);
    return {};
  }

  TextRows rows(ExactText(session, result, columns).Stream(display.control()));
  if (format == Format::kTable) return PrintTable(columns, rows, display);
  BufferedOutput out(display.progress);
  const int64_t count =
      format == Format::kCsv ? PrintCsv(columns, rows, out) : PrintJson(columns, rows, out);
  out.Flush();
  return {count};
}

}  // namespace bayou::cli
