// Spells what the user typed as Spark SQL, so that it stays text.

#pragma once

#include <string>

namespace bayou::cli {

// `text` as a string in Spark SQL.
std::string StringLiteral(const std::string& text);
// `name` in backticks.
std::string QuotedName(const std::string& name);
// A table's name or path, as SQL names it. A word is a path only if it leads to a table's log.
std::string TableName(const std::string& table);

}  // namespace bayou::cli
