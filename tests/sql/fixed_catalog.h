#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "sql/catalog.h"
#include "sql/functions/term.h"
#include "sql/parser.h"

namespace bayou::testing {

// Serves views, and the table main.default.t. Nothing here can run a query.
class FixedCatalog : public sql::Catalog {
 public:
  static Schema Columns() {
    return sql::ParseSchema(
        "id BIGINT NOT NULL, name STRING, code CHAR(3), price DECIMAL(9,2), ratio DOUBLE, "
        "day DATE, at TIMESTAMP, tags ARRAY<STRING>, attrs MAP<STRING, INT>, doc VARIANT, "
        "dim STRUCT<w: INT, inner: STRUCT<h: INT>>, _metadata STRUCT<row_id: BIGINT>");
  }

  // A context in UTC that can evaluate only literals.
  static sql::Context NewContext() {
    return {.evaluate =
                [](const sql::Term& term) {
                  if (!term.literal) Fail("UNSUPPORTED_FEATURE", "There is no engine.");
                  return *term.literal;
                },
            .find_zone =
                [](std::string_view id) {
                  return id == "UTC" ? std::make_shared<const TimeZone>() : nullptr;
                }};
  }

  void AddView(const std::string& name, const sql::ast::QueryPtr& query) { views_[name] = query; }

  std::variant<sql::Source, sql::View> OpenTable(const sql::TableRequest& request) override {
    requests.push_back(request);
    if (views_.contains(request.name.back())) return sql::View{views_.at(request.name.back())};
    if (request.name.back() != "t") Fail("TABLE_OR_VIEW_NOT_FOUND", "There is no such table.");
    return sql::Source{"scan()", Columns(), {"main", "default", "t"}, /*hidden_columns=*/1};
  }

  std::optional<sql::Source> CallTableFunction(std::string_view,
                                               std::span<const sql::Constant>) override {
    return std::nullopt;
  }

  sql::Source Describe(const sql::ast::DescribeTable&) override {
    return {"history()", sql::ParseSchema("version BIGINT")};
  }

  std::string Hold(const Schema&, Batch) override { return "rows()"; }

  std::vector<sql::TableRequest> requests;

 private:
  std::map<std::string, sql::ast::QueryPtr> views_;
};

}  // namespace bayou::testing
