#include "commands/optimize/rewrite_bins.h"

#include <algorithm>
#include <iterator>

namespace bayou::commands {

std::vector<delta::DataFile> RewriteBins(std::span<const Bin> bins,
                                         std::span<const FieldPath> dimensions, int64_t file_bytes,
                                         Outputs& outputs, Context& context) {
  Workers& workers = context.workers();
  std::vector<std::vector<delta::DataFile>> written(bins.size());
  workers.ForEach("writing", bins.size(), [&](size_t i) {
    written[i] = dimensions.empty() ? Compact(bins[i], outputs, workers)
                                    : Cluster(bins[i], dimensions, file_bytes, outputs, context);
  });

  std::vector<delta::DataFile> all;
  for (std::vector<delta::DataFile>& files : written) {
    std::ranges::move(files, std::back_inserter(all));
  }
  return all;
}

}  // namespace bayou::commands
