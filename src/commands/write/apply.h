// The second half of a write: changing each file, by the cheapest means that is right.

#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "commands/write/changes.h"
#include "commands/write/outputs.h"

namespace bayou::commands {

// What the tasks of one statement share.
struct ApplyPlan {
  Outputs& outputs;
  std::span<const size_t> updated_columns;
  Workers& workers;
  // Writes a new file even where nothing changes, so that dead rows and dropped columns are gone.
  bool purges = false;
  // For the new values of the files that are in work.
  size_t memory_bytes = SIZE_MAX;
  // The updated column in which a changed value was last found, and so the first to look at.
  std::atomic<size_t> telling_column = 0;
};

// Keeps each file if no value really changes, and removes it if no row is left. Otherwise it gives
// the file a deletion vector, where the table allows one and that is cheaper, or writes a changed
// copy; very small files share one. Exactly one call may own a file.
std::vector<TaskResult> Apply(ApplyPlan& plan, std::span<const FileChanges* const> files);

}  // namespace bayou::commands
