// Where a write leaves for the session's cluster. Each function gives nothing, and has written
// nothing, if the work is for the driver: because there is no cluster, because it is too little,
// or because tasks that each do a part might not do the same as one that does all.

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "commands/optimize/clustering.h"
#include "commands/write/change_rows.h"

namespace bayou::commands::cluster {

// As ChangeRows.
std::optional<ChangedRows> SpreadRows(const RowPlan& plan, Target* target, TableWrite& write,
                                      Repeats repeats);

// As Context::Materialize, for a write that has started.
std::shared_ptr<const engine::Source> SpreadQuery(const std::string& sql, const Schema& schema,
                                                  TableWrite& write);

// As RewriteBins.
std::optional<std::vector<delta::DataFile>> SpreadBins(const std::vector<Bin>& bins,
                                                       const std::vector<FieldPath>& dimensions,
                                                       int64_t file_bytes, TableWrite& write);

}  // namespace bayou::commands::cluster
