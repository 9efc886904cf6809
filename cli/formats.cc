#include "formats.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <unistd.h>

#include "columns.h"
#include "output.h"
#include "terminal.h"
#include "text_rows.h"

namespace bayou::cli {
namespace {

constexpr size_t kBytesPerWrite = 64 << 10;
// A table's widths come from its first rows, so that the rest can stream.
constexpr size_t kRowsThatSetWidths = 1000;
// A wider cell overflows its column, rather than padding every other row.
constexpr size_t kWidestColumn = 200;

using Cell = std::optional<std::string_view>;
using Line = std::vector<std::string>;

void FlushIfFull(std::string& out) {
  if (out.size() < kBytesPerWrite) return;
  WriteOutput(out);
  out.clear();
}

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
  for (const char c : *cell)
    out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

void PrintCsv(const std::vector<Column>& columns, TextRows& rows) {
  const bool on_terminal = isatty(STDOUT_FILENO) != 0;
  std::string out;
  for (const Column& column : columns) {
    AppendCsvCell(column.name, on_terminal, out);
    out += ',';
  }
  out.back() = '\n';

  while (rows.Next()) {
    for (size_t i = 0; i < columns.size(); ++i) {
      AppendCsvCell(rows.Cell(i), on_terminal, out);
      out += ',';
    }
    out.back() = '\n';
    FlushIfFull(out);
  }
  WriteOutput(out);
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
void PrintJson(const std::vector<Column>& columns, TextRows& rows) {
  const bool on_terminal = isatty(STDOUT_FILENO) != 0;
  std::vector<std::string> keys;
  for (const Column& column : columns) {
    std::string key = keys.empty() ? "{" : ",";
    AppendJsonString(column.name, key);
    keys.push_back(key + ':');
  }

  std::string out;
  while (rows.Next()) {
    for (size_t i = 0; i < columns.size(); ++i) {
      out += keys[i];
      AppendJsonValue(rows.Cell(i), columns[i].kind, on_terminal, out);
    }
    out += "}\n";
    FlushIfFull(out);
  }
  WriteOutput(out);
}

// Draws the lines of a table whose columns are as wide as those of `sample`.
class TableLayout {
 public:
  TableLayout(const std::vector<Column>& columns, const std::vector<Line>& sample)
      : columns_(columns), widths_(columns.size()) {
    for (const Line& line : sample) {
      for (size_t i = 0; i < line.size(); ++i) {
        widths_[i] = std::clamp(DisplayWidth(line[i]), widths_[i], kWidestColumn);
      }
    }
  }

  void AppendRule(std::string& out) const {
    for (const size_t width : widths_)
      out += '+' + std::string(width + 2, '-');
    out += "+\n";
  }

  void AppendLine(const Line& line, std::string& out) const {
    for (size_t i = 0; i < line.size(); ++i) {
      const std::string padding(widths_[i] - std::min(widths_[i], DisplayWidth(line[i])), ' ');
      out += "| ";
      out += columns_[i].kind == Kind::kNumber ? padding + line[i] : line[i] + padding;
      out += ' ';
    }
    out += "|\n";
  }

 private:
  const std::vector<Column>& columns_;
  std::vector<size_t> widths_;
};

Line CurrentLine(const TextRows& rows, size_t width) {
  Line line;
  for (size_t i = 0; i < width; ++i) {
    line.push_back(MakeHarmless(rows.Cell(i).value_or("NULL"), LineBreaks::kEscape));
  }
  return line;
}

void PrintTable(const std::vector<Column>& columns, TextRows& rows) {
  std::vector<Line> sample(1);
  for (const Column& column : columns) {
    sample.front().push_back(MakeHarmless(column.name, LineBreaks::kEscape));
  }
  bool more = rows.Next();
  for (; more && sample.size() <= kRowsThatSetWidths; more = rows.Next()) {
    sample.push_back(CurrentLine(rows, columns.size()));
  }

  const TableLayout layout(columns, sample);
  std::string out;
  layout.AppendRule(out);
  layout.AppendLine(sample.front(), out);
  layout.AppendRule(out);
  for (size_t i = 1; i < sample.size(); ++i)
    layout.AppendLine(sample[i], out);
  for (; more; more = rows.Next()) {
    layout.AppendLine(CurrentLine(rows, columns.size()), out);
    FlushIfFull(out);
  }
  layout.AppendRule(out);
  WriteOutput(out);
}

}  // namespace

void Print(Session& session, const Result& result, Format format) {
  const std::vector<Column> columns = ColumnsOf(result);
  if (columns.empty()) return;

  TextRows rows(ExactText(session, result, columns).Stream());
  switch (format) {
    case Format::kTable:
      return PrintTable(columns, rows);
    case Format::kCsv:
      return PrintCsv(columns, rows);
    case Format::kJson:
      return PrintJson(columns, rows);
  }
}

}  // namespace bayou::cli
