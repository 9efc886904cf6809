// The driver's side of a job.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "commands/cluster/messages.h"
#include "commands/write/table_write.h"

namespace bayou::commands::cluster {

// Whether the session has a cluster, and the statement will really write.
bool MayUseCluster(const Context& context);

// Whether the statement has named any Parquet files or tables so far.
bool ReadsFiles(const Context& context);

// Whether `sql` calls a kernel that counts rows or follows a seed. Each task would start it anew.
bool CallsSequence(const std::string& sql);

// The value of kClusterMinBytes and the like.
int64_t SizeSetting(std::string_view key, const Context& context);

// How many tasks `bytes` need: enough for their size, and to keep the cluster busy.
size_t CountTasks(int64_t bytes, const Context& context);

// Cuts `items` into at most `count` runs of about equal bytes. Only a lone run can be empty.
template <typename Item, typename BytesOf>
std::vector<std::vector<Item>> Split(std::vector<Item> items, size_t count, BytesOf bytes_of) {
  double total = 1;
  for (const Item& item : items) {
    total += static_cast<double>(bytes_of(item));
  }
  std::vector<std::vector<Item>> runs(1);
  double done = 0;
  for (Item& item : items) {
    const auto bytes = static_cast<double>(bytes_of(item));
    const double end_of_run = total * static_cast<double>(runs.size()) / static_cast<double>(count);
    if (!runs.back().empty() && done + bytes / 2 > end_of_run) runs.emplace_back();
    runs.back().push_back(std::move(item));
    done += bytes;
  }
  return runs;
}

using Stage = std::vector<Task>;

// Tasks that each have some of `files`.
Stage ShareOut(Task::Step step, SharedFiles files, const Context& context);

// Runs the stages for `write`, which has started, and which deletes their files unless it commits.
// Throws what a task has failed with. The report's `result` is for the caller to add.
Report RunJob(std::variant<RowWork, BinWork> work, std::vector<Stage> stages, TableWrite& write);

}  // namespace bayou::commands::cluster
