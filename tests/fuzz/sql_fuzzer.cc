// Parses and analyses any text as a script. An Error is the only failure allowed.
// Start it on a folder of SQL statements. The table `t` has a column of most types.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "fuzz/allowing_errors.h"
#include "sql/analyzer.h"
#include "sql/fixed_catalog.h"
#include "sql/parser.h"

namespace bayou::testing {
namespace {

void Analyze(const sql::ast::Statement& statement, FixedCatalog& catalog) {
  namespace ast = sql::ast;
  sql::Context context = FixedCatalog::NewContext();
  sql::Analyzer analyzer(catalog, context);
  const sql::ScopeRelation target{{"t"}, FixedCatalog::Columns(), "target"};

  if (const auto* query = std::get_if<ast::QueryPtr>(&statement.node)) {
    analyzer.AnalyzeQuery(**query);
  } else if (const auto* view = std::get_if<ast::CreateView>(&statement.node)) {
    catalog.AddView(view->name, view->query);
  } else if (const auto* insert = std::get_if<ast::Insert>(&statement.node)) {
    if (!analyzer.AnalyzeValues(*insert->query)) analyzer.AnalyzeQuery(*insert->query);
  } else if (const auto* merge = std::get_if<ast::Merge>(&statement.node)) {
    const sql::AnalyzedQuery source = analyzer.AnalyzeSource(*merge->source);
    const sql::ScopeRelation both[] = {target, {source.qualifier, source.schema, "source"}};
    analyzer.AnalyzeExpression(*merge->on.tree, both, sql::Subqueries::kAllowed);
  } else if (const auto* update = std::get_if<ast::Update>(&statement.node)) {
    for (const ast::Assignment& assignment : update->assignments) {
      sql::ResolveAssignmentTarget(assignment.target, target);
      analyzer.AnalyzeExpression(*assignment.value, {&target, 1}, sql::Subqueries::kForbidden);
    }
  }
}

void Exercise(std::string_view script) {
  const Parameters parameters{.named = {{"name", "'t'"}}, .positional = {"1", "'a'"}};
  FixedCatalog catalog;
  for (const std::string& text : sql::SplitScript(script)) {
    AllowingErrors([&] { Analyze(sql::ParseStatement(text, parameters), catalog); });
  }
  AllowingErrors([&] {
    for (const Field& column : sql::ParseSchema(script)) {
      sql::ParseLengthLimits(column);
    }
  });
}

}  // namespace
}  // namespace bayou::testing

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  bayou::testing::Exercise({reinterpret_cast<const char*>(data), size});
  return 0;
}
