// PROTOCOL.md, "Reader Requirements for AddCDCFile".

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/workers.h"
#include "delta/actions.h"
#include "delta/changed_rows.h"
#include "delta/history.h"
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
  ChangedRows rows;
};

struct ChangeFeed {
  std::shared_ptr<const Definition> table;  // What the files are to be read as.
  std::vector<FileChange> changes;
};

// Whether `reader` has every field of `written`, under the same names and as wide or wider.
bool CanRead(const Schema& reader, const Schema& written);

// Fails unless `metadata`, which is that of `version`, has the feed on.
void CheckChangesRecorded(const Metadata& metadata, int64_t version, const std::string& root);

// The changes of one commit, whose time is `millis`.
std::vector<FileChange> ChangesOf(const Actions& commit, int64_t version, int64_t millis);

// The changes of the versions from `first` to `last`, which `history` must reach. It fails if the
// feed was off in any of them, or if one schema cannot read them all.
ChangeFeed ReadChangeFeed(Table& table, const History& history, int64_t first, int64_t last,
                          Workers& workers);

}  // namespace bayou::delta
