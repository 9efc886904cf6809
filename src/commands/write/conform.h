// Converting a value to the type of the column that will store it.

#pragma once

#include <optional>
#include <string>

#include "sql/functions/term.h"

namespace bayou::commands {

// How the fields of a struct find those of its column, and how a value that does not fit fails.
struct FieldRules {
  bool by_name = true;
  // A field that the value lacks is then NULL, or keeps what `previous` has.
  bool allow_missing = false;
  // The defaults are Spark's for UPDATE and MERGE.
  std::string_view error_class = "DELTA_UPDATE_SCHEMA_MISMATCH_EXPRESSION";
  std::string_view overflow_class = "DELTA_CAST_OVERFLOW_IN_TABLE_WRITE";
};

// `name` is that of the column or field, for messages.
sql::Term Conform(const sql::Term& value, const DataType& type, const std::string& name,
                  const FieldRules& rules, sql::Context& terms,
                  const std::optional<sql::Term>& previous = std::nullopt);

// Pads or checks whatever `column` declares as CHAR or VARCHAR. `value` has the column's type.
sql::Term LimitLengths(sql::Term value, const Field& column, sql::Context& terms);

// A struct of `type` whose fields `field` gives by position.
sql::Term BuildStruct(const DataType& type, const std::function<sql::Term(size_t)>& field);

}  // namespace bayou::commands
