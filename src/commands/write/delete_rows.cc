#include "commands/write/delete_rows.h"

#include <utility>

#include "commands/write/assignments.h"
#include "commands/write/change_rows.h"
#include "commands/write/partition_filter.h"
#include "sql/functions/cast.h"

namespace bayou::commands {

RowPlan SelectRows(Target& target, const ast::Expression* where, Context& context) {
  RowPlan plan{.from = target.Scan() + " " + kSelected, .has_target = true};
  if (where == nullptr) return plan;

  const sql::ScopeRelation scope = target.Scope(kSelected);
  const sql::Term condition =
      context.analyzer().AnalyzeExpression(*where, {&scope, 1}, sql::Subqueries::kAllowed).term;
  plan.from += " WHERE " + sql::Condition(condition).sql;
  return plan;
}

int64_t DeleteRows(TableWrite& write, const std::string& alias, const ast::Expression* where) {
  CheckRemovable(write.table());
  if (auto files = FilesOfPartitions(write.table(), alias, where, write.context())) {
    write.Start(false);
    return write.Remove(std::move(*files));
  }

  write.Start(true);
  Target target(write, alias);
  RowPlan plan = SelectRows(target, where, write.context());
  plan.actions.push_back({Action::Kind::kDelete});
  return ChangeRows(plan, &target, write).deleted;
}

}  // namespace bayou::commands
