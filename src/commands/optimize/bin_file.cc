#include "commands/optimize/bin_file.h"

#include <limits>
#include <utility>

#include "delta/data_file.h"

namespace bayou::commands {

BinFile::BinFile(Outputs& outputs, const delta::DataFile& sibling)
    : layout_(outputs.plan(), FileKind::kData, outputs.upload()),
      series_(layout_, delta::PartitionOf(*layout_.plan.table, sibling, *layout_.plan.zone),
              std::numeric_limits<int64_t>::max()) {}

void BinFile::Append(parquet::EncodedRowGroup row_group) {
  const std::lock_guard lock(mutex_);
  series_.Append(std::move(row_group));
}

std::vector<delta::DataFile> BinFile::Finish() {
  series_.Close();
  return std::move(series_.files());
}

}  // namespace bayou::commands
