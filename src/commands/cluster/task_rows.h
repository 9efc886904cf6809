// Match and Apply, as a task calls them.

#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "commands/cluster/attempt.h"
#include "engine/composed_source.h"

namespace bayou::commands::cluster {

// The changes that a task knows of, by the numbers that the driver gave the target's files.
class TaskChanges final : public ChangedFiles {
 public:
  // Only the changes to `owned` can be applied. Others are collected, to be sent on.
  explicit TaskChanges(const SharedFiles& owned = {});

  FileChanges& ChangesOf(int64_t file) override;
  size_t file_count() override;
  const std::map<int64_t, FileChanges>& files() const { return files_; }

 private:
  std::mutex mutex_;
  std::map<int64_t, FileChanges> files_;
};

// The number of a file of the target.
int64_t NumberOf(const SharedFile& file);

// The statement's sources, with `own` as the files of the one that is split.
std::vector<engine::SourcePtr> OpenInputs(Attempt& attempt, const SharedFiles& own);

// Runs the statement's query over `inputs`. Call it at most once for an attempt.
void MatchRows(Attempt& attempt, const std::vector<engine::SourcePtr>& inputs,
               TaskChanges& changes);

void ApplyChanges(Attempt& attempt, const TaskChanges& changes);

}  // namespace bayou::commands::cluster
