#include "commands/commands.h"
#include "commands/write/assignments.h"
#include "commands/write/change_rows.h"
#include "commands/write/delete_rows.h"

namespace bayou::commands {

Rows Run(const ast::Update& statement, Context& context) {
  CheckOptions(statement.target.options, {});
  TableWrite write(context, context.RequireTable(statement.target.name), statement.target.options);
  if (write.is_replay()) return TableWrite::Skipped(AffectedRows(0));
  CheckRemovable(write.table());

  write.Start(true);
  Target target(write, statement.target.alias);
  RowPlan plan =
      SelectRows(target, statement.where ? statement.where->tree.get() : nullptr, context);
  const sql::ScopeRelation scope = target.Scope(kSelected);
  const sql::ScopeRelation columns{scope.qualifier, write.definition().schema()};
  const AssignmentBinder binder(columns, {&scope, 1}, {}, context);
  plan.actions.push_back(binder.Bind(Action::Kind::kUpdate, statement.assignments));
  const int64_t updated = ChangeRows(plan, &target, write).updated;

  Metrics metrics = FileMetrics(write.CountFiles());
  metrics.emplace_back("numUpdatedRows", updated);
  write.Commit("UPDATE", PredicateParameter(statement.where), std::move(metrics), updated);
  return AffectedRows(updated);
}

}  // namespace bayou::commands
