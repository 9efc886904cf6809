#include <utility>

#include "commands/cluster/job.h"
#include "commands/cluster/spread.h"
#include "delta/data_file.h"

namespace bayou::commands::cluster {

std::optional<std::vector<delta::DataFile>> SpreadBins(const std::vector<Bin>& bins,
                                                       const std::vector<FieldPath>& dimensions,
                                                       int64_t file_bytes, TableWrite& write) {
  const Context& context = write.context();
  if (!MayUseCluster(context)) return std::nullopt;
  int64_t bytes = 0;
  for (const Bin& bin : bins) {
    bytes += delta::TotalSize(bin);
  }
  if (bytes < SizeSetting(kClusterMinBytes, context)) return std::nullopt;

  std::vector<Stage> stages(1);
  for (std::vector<Bin>& share : Split(bins, CountTasks(bytes, context), delta::TotalSize)) {
    stages[0].push_back({.step = Task::Step::kRearrange, .bins = std::move(share)});
  }
  return RunJob(BinWork{dimensions, file_bytes}, std::move(stages), write).result.added;
}

}  // namespace bayou::commands::cluster
