// What OPTIMIZE and REORG share: they choose partitions, and move rows without changing any.

#pragma once

#include <optional>
#include <vector>

#include "commands/write/table_write.h"
#include "sql/syntax/tree.h"

namespace bayou::commands {

// Starts `write`, and returns the files of the partitions that meet `where`. They do not count as
// read, so the statement conflicts only with writers that change the files it removes.
std::vector<delta::DataFile> StartRearranging(TableWrite& write,
                                              const std::optional<ast::WrittenExpression>& where);

// Commits, and returns Spark's `path` and `metrics`. `cubes` counts the bins that were Z-ordered.
Rows CommitRearranging(TableWrite& write, std::string operation, delta::TextMap parameters,
                       size_t considered_files, std::optional<int64_t> cubes = std::nullopt);

}  // namespace bayou::commands
