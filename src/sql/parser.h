// Reads Spark SQL. Bad text is PARSE_SYNTAX_ERROR, with its line and column; syntax that Spark has
// and bayou lacks is UNSUPPORTED_FEATURE; text past a limit is SQL_LIMIT_EXCEEDED.

#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/type.h"
#include "bayou/session.h"
#include "sql/syntax/statement.h"

namespace bayou::sql {

inline constexpr size_t kMaxStatementBytes = size_t{64} << 20;
// How deep expressions and queries may nest, together. The operands of AND, OR, IN, CASE and UNION,
// rows of VALUES and common tables stand side by side, and do not count.
inline constexpr int kMaxNesting = 1000;
inline constexpr int kMaxTypeNesting = 100;

// Each marker is replaced by its value in `parameters`. A semicolon at the end is allowed.
ast::Statement ParseStatement(std::string_view text, const Parameters& parameters = {});

ast::ExpressionPtr ParseExpression(std::string_view text);

// "a.`b c`" gives {"a", "b c"}.
ast::Name ParseName(std::string_view text);

DataType ParseDataType(std::string_view text);

// "id INT NOT NULL, tags ARRAY<STRING>", or the same as a STRUCT<...>.
Schema ParseSchema(std::string_view text);

// A CHAR(n) or VARCHAR(n) inside a column's type.
struct LengthLimit {
  std::vector<size_t> path;  // Positions in DataType::fields. Empty for the column itself.
  int length = 0;
  bool padded = false;  // CHAR
};

// Reads ast::kDeclaredTypeKey from the metadata of `column`. Empty if it has none.
std::vector<LengthLimit> ParseLengthLimits(const Field& column);

// Splits at the semicolons outside quotes and comments, and drops empty statements. It never fails:
// an unclosed quote or comment reaches to the end, and is ParseStatement's to report.
std::vector<std::string> SplitScript(std::string_view script);

}  // namespace bayou::sql
