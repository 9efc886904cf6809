#pragma once

#include <vector>

#include "engine/database.h"
#include "store/spool.h"

namespace bayou::engine {

// Runs `query` into `spool`, and returns its rows in order, in batches of megabytes.
std::vector<store::SpooledBatch> Collect(Database& database, const Query& query,
                                         store::Spool& spool, Workers& workers);

}  // namespace bayou::engine
