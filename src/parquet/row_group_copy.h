// Taking row groups of old files into a new one, without decoding them.

#pragma once

#include <cstddef>

#include "parquet/file_reader.h"
#include "parquet/file_writer.h"

namespace bayou::parquet {

// Whether encoding the file anew would gain nothing: its row groups are large, and have the codec
// of `options`. None of them may take more than `max_bytes`.
bool IsWorthCopying(const FileReader& reader, const WriteOptions& options, size_t max_bytes);

// One of the reader's row_groups(), for a FileWriter of `schema`. A column that is stored in
// another form than that writer's is encoded anew.
EncodedRowGroup CopyRowGroup(const FileReader& reader, size_t row_group, const Schema& schema,
                             const WriteOptions& options);

}  // namespace bayou::parquet
