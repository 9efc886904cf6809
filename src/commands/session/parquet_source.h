// Parquet files that belong to no table.

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "commands/session/context.h"

namespace bayou::commands {

struct ListedFile {
  std::string path;
  int64_t size = 0;
  int64_t modified_millis = 0;
  // From the folders named `column=value` above it, unescaped. A missing value is NULL.
  std::vector<std::pair<std::string, std::optional<std::string>>> partition;
};

// The data files at `path`: one file, those below a folder, or those of a pattern with `*`, `?` or
// `[a-z]`. As in Spark, names that start with '_' or '.' are passed over.
std::vector<ListedFile> ListDataFiles(store::ObjectStore& store, const std::string& path);

// parquet.`path`. Its columns are those of the first file, or of all with the option mergeSchema,
// and then those of the partition folders.
std::shared_ptr<const engine::Source> OpenParquet(Context& context, const std::string& path,
                                                  const ast::Options& options);

}  // namespace bayou::commands
