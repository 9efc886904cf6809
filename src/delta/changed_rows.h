// The rows that a commit inserted and deleted, as its `add` and `remove` actions tell.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/predicate.h"
#include "base/time_zone.h"
#include "delta/actions.h"
#include "delta/definition.h"
#include "delta/row_set.h"
#include "delta/table_folder.h"

namespace bayou::delta {

// The rows that are live in `file`, and not live in `other`: the same file with another deletion
// vector, on the other side of the commit.
struct ChangedRows {
  DataFile file;
  std::optional<DataFile> other;
};

// The `files` that are not among `others`, with the same deletion vector.
std::vector<DataFile> Without(const std::vector<DataFile>& files,
                              const std::vector<DataFile>& others);

// Both leave out the files that only rearrange rows.
std::vector<ChangedRows> InsertedBy(const Actions& commit);
std::vector<ChangedRows> DeletedBy(const Actions& commit);

// The rows of the file that are no part of `change`. Exact only for `count` rows from `first`.
RowSet UnchangedRows(const TableFolder& folder, const ChangedRows& change, int64_t first,
                     int64_t count);

// Reads the rows to see whether one can meet `predicate`. If they are too many, it says yes.
bool AnyRowMayMatch(const TableFolder& folder, const Definition& table, const ChangedRows& change,
                    const Predicate& predicate, const TimeZone& zone);

}  // namespace bayou::delta
