#include "base/error.h"
#include "base/text.h"
#include "commands/commands.h"

namespace bayou::commands {

Rows Run(const ast::CreateView& statement, Context& context) {
  const std::string name = FoldName(statement.name);
  const auto view = std::make_shared<View>(
      View{.query = statement.query, .columns = statement.columns, .scope = context.scope()});

  const Schema schema = context.analyzer().AnalyzeQuery(*statement.query).schema;
  if (context.scope().bound.contains(name) && !view->scope.bound.contains(name)) {
    Fail("RECURSIVE_VIEW", "The view {} would read itself.", SpellName(statement.name));
  }
  if (!statement.columns.empty() && statement.columns.size() != schema.size()) {
    Fail("CREATE_VIEW_COLUMN_ARITY_MISMATCH", "The view {} names {} columns, and its query has {}.",
         SpellName(statement.name), statement.columns.size(), schema.size());
  }

  context.session().Update([&](SessionVariables& variables) {
    if (!statement.replace && variables.views.contains(name)) {
      Fail("TEMP_TABLE_OR_VIEW_ALREADY_EXISTS",
           "The temporary view {} exists. Use CREATE OR REPLACE.", SpellName(statement.name));
    }
    variables.views[name] = view;
  });
  return {};
}

}  // namespace bayou::commands
