#include "delta/row_count.h"

#include "delta/data_file.h"
#include "parquet/file_reader.h"

namespace bayou::delta {

int64_t StoredRowCount(const TableFolder& folder, const DataFile& file) {
  if (const std::optional<int64_t> count = RowCount(file)) return *count;
  return parquet::FileReader(folder.store().Open(folder.Resolve(file.path), file.size)).row_count();
}

}  // namespace bayou::delta
