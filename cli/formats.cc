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

bool HasCsvSyntax(std::string_view text) {
  const auto occurs = [&](char c) { return text.find(c) != std::string_view::npos; };
  return std::ranges::any_of(std::string_view("\",\n\r"), occurs);
}

// RFC 4180. NULL is nothing and an empty string is "", so the two stay apart.
void AppendCsvCell(Cell cell, bool on_terminal, std::string& out) {
  if (!cell) return;
  if (on_terminal) return AppendCsvCell(MakeHarmless(*cell, LineBreaks::kKeep), false, out);
  if (!cell->empty() && !HasCsvSyntax(*cell)) {
    out += *cell;
    return;
  }
  out += '"';
  for (const char c : *cell) {
    if (c == '"') out += c;
    out += c;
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

  // One search of a batch's column is far quicker than one of each cell.
  std::vector<uint8_t> is_plain(columns.size());
  int64_t count = 0;
  for (; rows.Next(); ++count) {
    for (size_t i = 0; i < columns.size(); ++i) {
      if (rows.starts_batch()) is_plain[i] = !on_terminal && !HasCsvSyntax(rows.BatchText(i));
      const Cell cell = rows.Cell(i);
      if (is_plain[i] && cell && !cell->empty()) {
        out += *cell;
      } else {
        AppendCsvCell(cell, on_terminal, out);
      }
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
