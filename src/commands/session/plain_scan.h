#pragma once

#include <memory>

#include "commands/session/context.h"

namespace bayou::commands {

// If `query` only picks columns of a table, of files or of Arrow data, this is a source of exactly
// its rows, and else null. Such a source needs no DuckDB, and reading it again is cheaper than
// keeping a copy.
std::shared_ptr<const engine::Source> AsPlainScan(const sql::AnalyzedQuery& query,
                                                  const Context& context);

}  // namespace bayou::commands
