#pragma once

#include <optional>

#include "base/error.h"
#include "commands/write/match.h"

namespace bayou::commands {

struct ChangedRows {
  std::vector<int64_t> by_action;  // A repeated row counts each time.
  int64_t inserted = 0;
  int64_t updated = 0;
  int64_t deleted = 0;
};

// Matches and applies `plan`, on a write that has started: here, or on the session's cluster.
// `target` is as for Match.
ChangedRows ChangeRows(const RowPlan& plan, Target* target, TableWrite& write,
                       Repeats repeats = Repeats::kRefused);

int64_t CountInserted(const RowPlan& plan, std::span<const int64_t> rows_by_action);

// Moves the marks of the identity columns past the values that so many rows have taken.
void UseUpIdentities(const RowPlan& plan, std::span<const int64_t> rows_by_action,
                     TableWrite& write);

// Applies the changes of each file, on all threads. Returns whether any file changed.
bool ApplyAll(std::span<const FileChanges* const> files, std::span<const size_t> updated_columns,
              bool purges, TableWrite& write);

// The metrics that UPDATE and DELETE have in common.
Metrics FileMetrics(const FileCounts& files);

// The result of UPDATE and DELETE.
Rows AffectedRows(int64_t count);

// The parameter "predicate" of their history.
delta::TextMap PredicateParameter(const std::optional<ast::WrittenExpression>& where);

}  // namespace bayou::commands
