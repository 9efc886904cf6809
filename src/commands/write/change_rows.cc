#include "commands/write/change_rows.h"

#include <algorithm>
#include <utility>

#include "commands/cluster/spread.h"
#include "commands/write/apply.h"
#include "commands/write/dry_run.h"
#include "commands/write/fragments.h"

namespace bayou::commands {

ChangedRows ChangeRows(const RowPlan& plan, Target* target, TableWrite& write, Repeats repeats) {
  if (auto spread = cluster::SpreadRows(plan, target, write, repeats)) return std::move(*spread);

  Context& context = write.context();
  const RowQuery query = BuildRowQuery(plan, write.definition(), context);
  if (context.explains() && target == nullptr) throw Planned();
  ChangedRows changed{Match(plan, query, target, repeats, write.outputs(), context)};
  changed.inserted = CountInserted(plan, changed.by_action);

  if (plan.has_target) {
    std::vector<const FileChanges*> touched;
    std::vector<const delta::DataFile*> unchanged;
    for (const FileChanges& file : target->files()) {
      changed.updated += file.updated().size();
      changed.deleted += file.deleted().size();
      if (file.updated().empty() && file.deleted().empty()) {
        unchanged.push_back(&file.file());
      } else {
        touched.push_back(&file);
      }
    }
    const bool changed_files = ApplyAll(touched, query.updated_columns, false, write);
    // Only a commit that removes files anyway may remove more, or readers of appends would stop.
    if (changed_files && !query.carried_columns.empty()) {
      write.Add(Absorb(ChooseFragments(unchanged), write.outputs()));
    }
  }

  UseUpIdentities(plan, changed.by_action, write);
  return changed;
}

int64_t CountInserted(const RowPlan& plan, std::span<const int64_t> rows_by_action) {
  int64_t inserted = 0;
  for (size_t i = 0; i < plan.actions.size(); ++i) {
    if (plan.actions[i].kind == Action::Kind::kInsert) inserted += rows_by_action[i];
  }
  return inserted;
}

void UseUpIdentities(const RowPlan& plan, std::span<const int64_t> rows_by_action,
                     TableWrite& write) {
  if (auto schema = AdvanceIdentities(plan, write.definition().schema(), rows_by_action)) {
    delta::TableSpec spec = write.definition().ToSpec();
    spec.schema = std::move(*schema);
    write.transaction().Alter(std::move(spec));
  }
}

bool ApplyAll(std::span<const FileChanges* const> files, std::span<const size_t> updated_columns,
              bool purges, TableWrite& write) {
  if (DryRun* dry_run = write.context().dry_run()) {
    for (const FileChanges* file : files) {
      dry_run->Change(*file, updated_columns, write.outputs().plan());
    }
    return false;
  }
  Workers& workers = write.context().workers();
  ApplyPlan plan{write.outputs(), updated_columns, workers, purges,
                 write.context().resources().database->limits().memory_bytes};
  bool changed = false;
  for (TaskResult& result : Apply(plan, files)) {
    changed = changed || !result.removed.empty();
    write.Add(std::move(result));
  }
  return changed;
}

Metrics FileMetrics(const FileCounts& files) {
  return {{"numAddedFiles", files.added_files},
          {"numAddedBytes", files.added_bytes},
          {"numRemovedFiles", files.removed_files},
          {"numRemovedBytes", files.removed_bytes},
          {"numAddedChangeFiles", files.change_files},
          {"numCopiedRows", files.copied_rows},
          {"numDeletionVectorsAdded", files.added_vectors},
          {"numDeletionVectorsRemoved", files.removed_vectors},
          {"numDeletionVectorsUpdated", files.updated_vectors}};
}

Rows AffectedRows(int64_t count) {
  Rows rows({{"num_affected_rows", TypeId::kLong}});
  rows.Add({count});
  return rows;
}

delta::TextMap PredicateParameter(const std::optional<ast::WrittenExpression>& where) {
  return {{"predicate", where ? JsonList({&where->text, 1}) : "[]"}};
}

}  // namespace bayou::commands
