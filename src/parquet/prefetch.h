#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/type.h"
#include "parquet/file_reader.h"
#include "store/object_store.h"

namespace bayou::parquet {

// Whether reading the file costs round trips. A small one came whole with its footer.
bool IsCostlyToRead(const FileReader& reader);

// Announces that the leaves of `schema` will be read in one row group. Without that, a remote file
// is fetched a column at a time, as the reader gets there.
store::Prefetched Prefetch(const FileReader& reader, size_t row_group, const Schema& schema);
// The same for each row group. Reset an entry once its rows are read.
std::vector<store::Prefetched> Prefetch(const FileReader& reader, const Schema& schema);

// The bytes of those leaves in the whole file.
int64_t StoredSize(const FileReader& reader, const Schema& schema);

}  // namespace bayou::parquet
