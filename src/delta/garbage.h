// Finds what VACUUM may delete.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/workers.h"
#include "delta/table.h"

namespace bayou::delta {

enum class GarbageScope {
  kAll,
  kOnceCommitted,  // VACUUM LITE: only files that the log names.
};

// The times before which a file that is not needed may go.
struct Cutoffs {
  Cutoffs(int64_t retention_millis, GarbageScope scope);

  // `is_settled` is whether no running write can own the file, as after its commit.
  bool HasPassed(const store::ObjectInfo& file, bool is_settled) const {
    return file.modified_millis <= committed && (is_settled || file.modified_millis <= uncommitted);
  }

  int64_t committed;
  int64_t uncommitted;
};

struct Garbage {
  std::vector<std::string> paths;  // Files and empty folders, all inside the table's folder.
  int64_t bytes = 0;
  int64_t folder_count = 0;  // Of those that were searched.
};

// What no version of the last `retention_millis` needs, for its rows or for its change feed.
// Whatever the retention, a file of a kind that writers make stays for a day if no commit names it,
// as a running write may own it. The search follows no link, and enters no hidden folder and no
// other table.
Garbage FindGarbage(Table& table, int64_t retention_millis, GarbageScope scope, Workers& workers);

}  // namespace bayou::delta
