#include "commands/write/task.h"

#include <algorithm>
#include <iterator>

namespace bayou::commands {

void TaskResult::Add(TaskResult other) {
  std::ranges::move(other.added, std::back_inserter(added));
  std::ranges::move(other.removed, std::back_inserter(removed));
  std::ranges::move(other.change_files, std::back_inserter(change_files));
  copied_rows += other.copied_rows;
  kept_files += other.kept_files;
  copied_chunks += other.copied_chunks;
  patched_chunks += other.patched_chunks;
  encoded_chunks += other.encoded_chunks;
}

}  // namespace bayou::commands
