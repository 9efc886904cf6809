// How the data files of a table are laid out.

#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "commands/session/settings.h"
#include "delta/definition.h"
#include "parquet/file_writer.h"

namespace bayou::commands {

// Takes the names that Spark does.
parquet::Codec ParseCodec(std::string_view name);

struct FileFormat {
  // `thread_memory` is what each writing thread may use.
  FileFormat(const delta::Definition& table, const Settings& settings, size_t thread_memory);

  // Whether the row group should end.
  bool IsFull(const parquet::RowGroupEncoder& encoder) const;

  // The positions of the table's columns that files hold.
  std::vector<size_t> stored_columns;
  // Those columns under their physical names, and then `tracking`.
  Schema schema;
  // The row id and the row commit version, if the table tracks rows.
  Schema tracking;
  parquet::WriteOptions options;
  size_t thread_memory;
  size_t row_group_bytes;
  // A new file ends with the row group that brings it to this size.
  int64_t target_bytes = int64_t{128} << 20;
};

}  // namespace bayou::commands
