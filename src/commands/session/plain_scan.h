// Queries that only pick columns of a table, of files or of Arrow data.

#pragma once

#include <memory>

#include "commands/session/context.h"

namespace bayou::commands {

// `relation` has been analysed. If it is such a scan, it gives the same rows each time, and reading
// it again is cheaper than keeping a copy.
bool IsPlainScan(const ast::Relation& relation, Context& context);

// `query` is all that the statement has analysed. If it is `SELECT *` from one source, however many
// views lie between, this gives that source, whose first columns are the query's. Otherwise null.
std::shared_ptr<const engine::Source> FindWholeSource(const ast::Query& query, Context& context);

}  // namespace bayou::commands
