#include "base/error.h"
#include "commands/commands.h"

namespace bayou::commands {

// The session keeps no rows, and every statement reads the latest version. So this only checks.
Rows Run(const ast::Refresh& statement, Context& context) {
  if (statement.table.empty()) return {};
  const sql::AnalyzedQuery rows = context.analyzer().AnalyzeSource({ast::Table{statement.table}});
  if (statement.caches && !rows.deterministic) {
    Fail("UNSUPPORTED_FEATURE",
         "CACHE TABLE would not keep the random values of {}. Write them to a table first.",
         SpellDotted(statement.table));
  }
  return {};
}

}  // namespace bayou::commands
