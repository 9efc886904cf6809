// What the analyzer asks of the world outside the statement.

#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/column.h"
#include "base/type.h"
#include "base/value.h"
#include "sql/syntax/tree.h"

namespace bayou::sql {

// A value of a primitive type.
struct Constant {
  Value value;
  DataType type;
};

// A version, or an instant in microseconds since the epoch.
struct AsOf {
  ast::TimeTravel::By by = ast::TimeTravel::By::kVersion;
  int64_t value = 0;
};

struct TableRequest {
  ast::Name name;
  std::optional<AsOf> as_of;
  ast::Options options;
};

// Rows that DuckDB can read.
struct Source {
  // A FROM item without an alias: a table function's call, a name, or a query in parentheses. Its
  // columns are called c0, c1, ..., one for each field of `schema`.
  std::string from;
  Schema schema;
  // The columns answer to every tail of this name: {"main", "default", "orders"}. May be empty.
  ast::Name qualifier;
  // How many columns at the end of `schema` are left out of `*`, such as `_metadata`.
  size_t hidden_columns = 0;
};

class Catalog;

// A temporary view. It is analysed anew at each use.
struct View {
  ast::QueryPtr query;
  std::vector<std::string> columns;  // New names for the query's columns, or empty.
  // Opens the tables that the query names: a view keeps the current schema and the bindings that it
  // was created with. If null, the catalog that returned the view does.
  std::shared_ptr<Catalog> catalog;
};

// Each method throws the Error that the user should see, such as TABLE_OR_VIEW_NOT_FOUND.
class Catalog {
 public:
  virtual ~Catalog() = default;

  virtual std::variant<Source, View> OpenTable(const TableRequest& request) = 0;

  // Absent if there is no such function. `name` is in lower case. The analyzer itself has range()
  // and the generators.
  virtual std::optional<Source> CallTableFunction(std::string_view name,
                                                  std::span<const Constant> arguments) = 0;

  virtual Source Describe(const ast::DescribeTable& statement) = 0;

  // Keeps `rows` for as long as the statement, and returns a FROM item for them, as in Source.
  virtual std::string Hold(const Schema& schema, Batch rows) = 0;
};

}  // namespace bayou::sql
