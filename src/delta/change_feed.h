// PROTOCOL.md, "Reader Requirements for AddCDCFile".

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/workers.h"
#include "delta/actions.h"
#include "delta/history.h"
#include "delta/row_set.h"
#include "delta/table.h"

namespace bayou::delta {

// Rows of one file that one commit changed.
struct FileChange {
  enum class Kind {
    kRecorded,  // A change data file, whose rows say what happened to them.
    kInserted,
    kDeleted,
  };

  Kind kind = Kind::kRecorded;
  int64_t version = 0;
  int64_t millis = 0;
  // The rows that are live in `file`, and not live in `other`: the same file with another
  // deletion vector, on the other side of the commit.
  DataFile file;
  std::optional<DataFile> other;
};

struct ChangeFeed {
  std::shared_ptr<const Definition> table;  // What the files are to be read as.
  std::vector<FileChange> changes;
};

// The changes of the versions from `first` to `last`, which `history` must reach. It fails if the
// feed was off in any of them, or if one schema cannot read them all.
ChangeFeed ReadChangeFeed(Table& table, const History& history, int64_t first, int64_t last,
                          Workers& workers);

// The rows of `change.file` that are no part of the change, among `count` rows from `first`.
RowSet UnchangedRows(const TableFolder& folder, const FileChange& change, int64_t first,
                     int64_t count);

}  // namespace bayou::delta
