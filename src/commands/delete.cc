// DELETE and TRUNCATE.

#include "commands/commands.h"
#include "commands/state/follow.h"
#include "commands/write/change_rows.h"
#include "commands/write/delete_rows.h"

namespace bayou::commands {

Rows Run(const ast::Delete& statement, Context& context) {
  CheckOptions(statement.target.options, {});
  TableWrite write(context, context.RequireTable(statement.target.name), statement.target.options);
  if (write.is_replay()) return TableWrite::Skipped(AffectedRows(0));

  const int64_t deleted = DeleteRows(write, statement.target.alias,
                                     statement.where ? statement.where->tree.get() : nullptr);
  Metrics metrics = FileMetrics(write.CountFiles());
  metrics.emplace_back("numDeletedRows", deleted);
  write.Commit("DELETE", PredicateParameter(statement.where), std::move(metrics), deleted);
  return AffectedRows(deleted);
}

Rows Run(const ast::Truncate& statement, Context& context) {
  if (!statement.partition.empty()) {
    Fail("DELTA_TRUNCATE_TABLE_PARTITION_NOT_SUPPORTED",
         "TRUNCATE takes no PARTITION. Use DELETE with a condition on the partition columns.");
  }
  TableWrite write(context, context.RequireTable(statement.table), {});
  if (write.is_replay()) return TableWrite::Skipped({});

  const int64_t deleted = DeleteRows(write, "", nullptr);
  state::FollowReplacement("TRUNCATE", write);
  write.Commit("TRUNCATE", {},
               {{"numRemovedFiles", write.CountFiles().removed_files}, {"numDeletedRows", deleted}},
               deleted);
  return {};
}

}  // namespace bayou::commands
