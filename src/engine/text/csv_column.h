#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/column.h"
#include "engine/text/spellings.h"
#include "engine/text/text_format.h"

namespace bayou::engine {

class ValueReader;

// The fields of one column: `fields[starts[row]]` for each row.
struct CsvColumn {
  std::span<const std::string_view> fields;
  std::span<const size_t> starts;
  Spelling spelling;
};

// Fills the empty `out`. A value that does not fit is NULL, and its row is added to `failed`.
void ReadCsvColumn(const CsvColumn& column, const CsvOptions& options, ValueReader& reader,
                   Column& out, std::vector<size_t>& failed);

}  // namespace bayou::engine
