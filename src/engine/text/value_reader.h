#pragma once

#include <string>
#include <string_view>

#include "base/column.h"
#include "engine/kernels/row.h"
#include "engine/kernels/text_options.h"
#include "engine/text/spellings.h"
#include "engine/text/text_format.h"

namespace bayou::engine {

// Reads primitive values from the text in files, on one thread.
class ValueReader {
 public:
  explicit ValueReader(const TextFormat& format);

  Row& row() { return row_; }
  const TextOptions& options() const { return options_; }

  // Returns whether `text` is valid. Read carefully, blank text is NULL, and text with two
  // readings is not valid. The type is neither STRING nor nested.
  bool Read(std::string_view text, Target target, const Spelling& spelling);
  // Why `text` is not valid, and what to do.
  std::string Explain(std::string_view text, const DataType& type) const;

  // Whether the functions of plain_values.h give the same answers as Read.
  bool AgreesWithPlain(const DataType& type, const Spelling& spelling) const;

 private:
  bool ReadNumber(std::string_view text, Target target, const Spelling& spelling);
  bool ReadMoment(std::string_view text, Target target, const Spelling& spelling);

  const TextFormat& format_;
  Row row_;
  TextOptions options_;
};

// `value` has the column's type.
void AppendCell(Cell value, Column& column);

}  // namespace bayou::engine
