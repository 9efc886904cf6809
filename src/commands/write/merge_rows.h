// The rows of a MERGE, for that statement and for those that end in one.

#pragma once

#include <memory>
#include <string>

#include "commands/write/change_rows.h"
#include "sql/syntax/statement.h"

namespace bayou::commands {

struct MergedRows {
  ChangedRows changed;
  int64_t source_rows = 0;
  int64_t updated_by_source = 0;
  int64_t deleted_by_source = 0;
};

// Starts `write`, whose definition must be final, and writes all rows. `source` is that of
// `statement`, analysed. If it must be spooled, and there is a `kept`, that holds its rows from one
// attempt to the next.
MergedRows MergeRows(const ast::Merge& statement, const sql::AnalyzedQuery& source, bool evolves,
                     TableWrite& write, std::shared_ptr<const engine::Source>* kept = nullptr);

// The same for `clauses` in Spark SQL, from ON to the end. They call the table `t`, and the columns
// of `source` s.c0, s.c1, ...
MergedRows MergeRows(const std::string& clauses,
                     const std::shared_ptr<const engine::Source>& source, TableWrite& write);

// How those clauses name a column of the table.
std::string TargetName(const std::string& column);

// Commits with MERGE's metrics, and returns its result.
Rows CommitMerge(std::string operation, delta::TextMap parameters, const MergedRows& merged,
                 TableWrite& write);

Rows MergeResult(const ChangedRows& changed);

}  // namespace bayou::commands
