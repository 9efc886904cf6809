#include <algorithm>
#include <deque>

#include "commands/commands.h"
#include "commands/optimize/rearrangement.h"
#include "commands/write/change_rows.h"
#include "commands/write/stored_file.h"

namespace bayou::commands {
namespace {

// Whether a file with the fields `stored` holds one that is not `wanted`, at any depth.
bool HasDroppedField(const Schema& stored, const Schema& wanted) {
  return std::ranges::any_of(stored, [&](const Field& field) {
    const std::optional<size_t> position = FindField(wanted, field.name);
    return !position || HasDroppedField(field.type.fields(), wanted[*position].type.fields());
  });
}

}  // namespace

Rows Run(const ast::Reorg& statement, Context& context) {
  TableWrite write(context, context.RequireTable(statement.table));
  const std::vector<delta::DataFile> files = StartRearranging(write, statement.where);
  const WritePlan& plan = write.outputs().plan();
  // Only under column mapping can a column be dropped.
  const bool may_drop = plan.table->column_mapping() != delta::ColumnMapping::kNone;

  std::deque<FileChanges> purged;
  std::vector<const FileChanges*> tasks;
  for (const delta::DataFile& file : files) {
    context.workers().CheckCancelled();
    if (file.deletion_vector ||
        (may_drop &&
         HasDroppedField(StoredFile(plan, file).reader().InferSchema(), plan.format.schema))) {
      tasks.push_back(&purged.emplace_back(file));
    }
  }
  ApplyAll(tasks, {}, true, write);

  delta::TextMap parameters = PredicateParameter(statement.where);
  parameters.emplace_back("applyPurge", "true");
  return CommitRearranging(write, "REORG", std::move(parameters), files.size());
}

}  // namespace bayou::commands
