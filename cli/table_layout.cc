#include "table_layout.h"

#include <algorithm>
#include <numeric>

#include "terminal.h"

namespace bayou::cli {
namespace {

// A wider cell overflows its column, rather than padding every other row.
constexpr size_t kWidestColumn = 200;
// Enough for a timestamp's seconds.
constexpr size_t kNarrowestCut = 20;
constexpr size_t kBorder = 3;

}  // namespace

TableLayout::TableLayout(const std::vector<Column>& columns, const std::vector<Line>& sample,
                         std::optional<size_t> width)
    : columns_(columns), widths_(columns.size()), cuts_(width.has_value()) {
  for (const Line& line : sample) {
    for (size_t i = 0; i < line.size(); ++i) {
      widths_[i] = std::clamp(DisplayWidth(line[i]), widths_[i], width.value_or(kWidestColumn));
    }
  }
  if (width) Fit(*width);
}

size_t TableLayout::TotalWidth() const {
  return std::accumulate(widths_.begin(), widths_.end(), widths_.size() * kBorder + 1);
}

void TableLayout::Fit(size_t width) {
  const std::vector<size_t> natural = widths_;
  size_t total = 1;
  for (size_t i = 0; i < natural.size(); ++i) {
    if (columns_[i].kind != Kind::kNumber) widths_[i] = std::min(natural[i], kNarrowestCut);
    total += widths_[i] + kBorder;
    if (total <= width) continue;
    widths_.resize(std::max<size_t>(i, 1));
    if (i == 0) widths_[0] = std::max(width, kBorder + 2) - kBorder - 1;
    break;
  }

  // The columns that were cut share what is left.
  size_t spare = width - std::min(width, TotalWidth());
  for (bool grew = true; grew;) {
    grew = false;
    for (size_t i = 0; i < widths_.size() && spare > 0; ++i) {
      if (widths_[i] >= natural[i]) continue;
      ++widths_[i];
      --spare;
      grew = true;
    }
  }
}

void TableLayout::AppendRule(std::string& out) const {
  for (const size_t width : widths_) {
    out += '+' + std::string(width + 2, '-');
  }
  out += "+\n";
}

void TableLayout::AppendLine(const Line& line, std::string& out) const {
  for (size_t i = 0; i < widths_.size(); ++i) {
    const bool is_number = columns_[i].kind == Kind::kNumber;
    const std::string text = cuts_ && !is_number ? CutToWidth(line[i], widths_[i]) : line[i];
    const std::string padding(widths_[i] - std::min(widths_[i], DisplayWidth(text)), ' ');
    out += "| ";
    out += is_number ? padding + text : text + padding;
    out += ' ';
  }
  out += "|\n";
}

}  // namespace bayou::cli
