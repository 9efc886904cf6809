// INSERT ... IF NOT EXISTS (key, ...)

#pragma once

#include <memory>
#include <span>
#include <string>

#include "commands/write/merge_rows.h"

namespace bayou::commands {

// Starts `write`, and inserts the rows of `plan` whose `keys` the table lacks, each once. `rows`
// are the rows that the plan selects, if they are those of a source, and else null.
MergedRows InsertAbsentRows(const RowPlan& plan, const std::shared_ptr<const engine::Source>& rows,
                            std::span<const std::string> keys, TableWrite& write);

}  // namespace bayou::commands
