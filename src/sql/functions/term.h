// Typed expressions, already translated for DuckDB.

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/time_zone.h"
#include "base/type.h"
#include "base/value.h"

namespace bayou::sql {

struct Term {
  // DuckDB SQL that can stand as an operand anywhere. Its type is exactly SpellType(type).
  std::string sql;
  DataType type;
  bool nullable = true;
  bool deterministic = true;
  // Whether it reads no row, so that Context::evaluate can compute it.
  bool foldable = false;
  // Set for a literal of a primitive type, and for NULL of any type.
  std::optional<Value> literal;
  // The name of the column, field or alias that it stands for, if any. `struct` and `arrays_zip`
  // name their fields after it.
  std::string name;
  // n for a column of type CHAR(n), whose comparisons pad the shorter side; otherwise 0.
  int char_length = 0;
  // Whether it may raise an error, so that a row that does not reach it must not compute it.
  bool fallible = false;
  // Whether a cast made the literal. Spark then sizes a decimal by its type, not by its digits.
  bool is_cast = false;
  // For AND and OR, if not empty: the plainer text that serves where only truth matters.
  std::string condition_sql;
};

// What expressions may ask of their statement. One object serves the whole statement.
struct Context {
  // The session's time zone.
  std::string zone_id = "UTC";
  // When the statement began, in microseconds since the epoch.
  int64_t start_time = 0;
  std::string catalog;
  std::string schema;
  // Computes a foldable term of a primitive type. Throws the Error that the term raises.
  std::function<Value(const Term&)> evaluate;
  // Looks up one of Java's zone ids or offsets. Null if there is none.
  std::function<std::shared_ptr<const TimeZone>(std::string_view id)> find_zone;
  // Parses a type ("array<int>") or a list of columns ("a INT, b STRING", which gives a struct).
  std::function<DataType(std::string_view text)> parse_type;
  // How many lambda parameters have been named, so that nested ones never hide each other.
  int parameter_count = 0;
};

// `name` as a DuckDB identifier, and `text` as a VARCHAR constant. Any bytes are safe in both.
std::string QuoteName(std::string_view name);
std::string QuoteString(std::string_view text);

// How DuckDB spells the type that holds values of `type`.
std::string SpellType(const DataType& type);

// `type` for a message: "DECIMAL(12,2)", with the quotes.
std::string Describe(const DataType& type);

}  // namespace bayou::sql
