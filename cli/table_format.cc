#include "table_format.h"

#include <string>

#include "table_layout.h"
#include "terminal.h"

namespace bayou::cli {
namespace {

// A table's widths come from its first rows, so that the rest can stream.
constexpr size_t kRowsThatSetWidths = 1000;

Line CurrentLine(const TextRows& rows, size_t width) {
  Line line;
  for (size_t i = 0; i < width; ++i) {
    line.push_back(MakeHarmless(rows.Cell(i).value_or("NULL"), LineBreaks::kEscape));
  }
  return line;
}

// One row that is too wide, with a line for each column.
std::string Transpose(const Line& names, const Line& values, size_t width) {
  std::vector<Line> lines;
  for (size_t i = 0; i < names.size(); ++i) {
    lines.push_back({names[i], values[i]});
  }
  const TableLayout layout({{"", Kind::kText}, {"", Kind::kText}}, lines, width);
  std::string out;
  layout.AppendRule(out);
  for (const Line& line : lines) {
    layout.AppendLine(line, out);
  }
  layout.AppendRule(out);
  return out;
}

std::string NameHiddenColumns(const Line& names, size_t shown, size_t width) {
  std::string text = "Not shown: " + names[shown];
  for (size_t i = shown + 1; i < names.size(); ++i) {
    text += ", " + names[i];
  }
  return CutToWidth(text, width) + "\n";
}

}  // namespace

Printed PrintTable(const std::vector<Column>& columns, TextRows& rows, const Display& display) {
  Printed printed;
  const auto next = [&] {
    if (!rows.Next()) return false;
    printed.has_more = printed.rows == display.max_rows;
    if (!printed.has_more) ++printed.rows;
    return !printed.has_more;
  };

  std::vector<Line> sample(1);
  for (const Column& column : columns) {
    sample[0].push_back(MakeHarmless(column.name, LineBreaks::kEscape));
  }
  bool more = next();
  for (; more && sample.size() <= kRowsThatSetWidths; more = next()) {
    sample.push_back(CurrentLine(rows, columns.size()));
  }

  const TableLayout layout(columns, sample, display.width);
  const bool hides_columns = layout.shown_columns() < columns.size();
  BufferedOutput out(display.progress);
  if (hides_columns && sample.size() == 2) {
    out.text = Transpose(sample[0], sample[1], *display.width);
    out.Flush();
    return printed;
  }

  layout.AppendRule(out.text);
  layout.AppendLine(sample[0], out.text);
  layout.AppendRule(out.text);
  for (size_t i = 1; i < sample.size(); ++i) {
    layout.AppendLine(sample[i], out.text);
  }
  for (; more; more = next()) {
    layout.AppendLine(CurrentLine(rows, columns.size()), out.text);
    out.FlushIfFull();
  }
  layout.AppendRule(out.text);
  if (hides_columns) {
    out.text += NameHiddenColumns(sample[0], layout.shown_columns(), *display.width);
  }
  out.Flush();
  return printed;
}

}  // namespace bayou::cli
