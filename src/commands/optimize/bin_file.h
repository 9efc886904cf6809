#pragma once

#include <mutex>
#include <vector>

#include "commands/write/file_series.h"
#include "commands/write/outputs.h"

namespace bayou::commands {

// One new file of any size, to which several threads add row groups.
class BinFile {
 public:
  // It lies in the partition of `sibling`.
  BinFile(Outputs& outputs, const delta::DataFile& sibling);

  void Append(parquet::EncodedRowGroup row_group);
  // The file, or none if it got no rows.
  std::vector<delta::DataFile> Finish();

 private:
  const FileLayout layout_;
  std::mutex mutex_;
  FileSeries series_;
};

}  // namespace bayou::commands
