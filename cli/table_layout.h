#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "columns.h"
#include "text_rows.h"

namespace bayou::cli {

// Draws the lines of a table whose columns are as wide as those of `sample`. Cells are harmless
// text.
class TableLayout {
 public:
  // To fit `width`, it cuts the widest texts, and then leaves out the last columns.
  TableLayout(const std::vector<Column>& columns, const std::vector<Line>& sample,
              std::optional<size_t> width);

  size_t shown_columns() const { return widths_.size(); }

  void AppendRule(std::string& out) const;
  void AppendLine(const Line& line, std::string& out) const;

 private:
  size_t TotalWidth() const;
  void Fit(size_t width);

  std::vector<Column> columns_;
  std::vector<size_t> widths_;
  bool cuts_ = false;
};

}  // namespace bayou::cli
