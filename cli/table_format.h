#pragma once

#include <vector>

#include "columns.h"
#include "formats.h"
#include "text_rows.h"

namespace bayou::cli {

// Prints `rows` for people to read.
Printed PrintTable(const std::vector<Column>& columns, TextRows& rows, const Display& display);

}  // namespace bayou::cli
