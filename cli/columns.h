#pragma once

#include <string>
#include <vector>

#include "bayou/session.h"

namespace bayou::cli {

// What the output formats need to know of a column's type.
enum class Kind { kText, kNumber, kBoolean, kBinary, kNested };

struct Column {
  std::string name;
  Kind kind;
};

std::vector<Column> ColumnsOf(const Result& result);

// The rows of `result` as strings that lose nothing. That is Spark's cast to STRING, except that
// binary values are in Base64, and structs, arrays and maps in JSON.
Result ExactText(Session& session, const Result& result, const std::vector<Column>& columns);

}  // namespace bayou::cli
