// The model's statements on Delta's transactions alone, which is many times quicker than SQL.

#pragma once

#include "delta/snapshot.h"
#include "delta/transaction.h"
#include "simulation/model.h"

namespace bayou::simulation {

// Sorted.
Rows ReadRows(const delta::Snapshot& snapshot);

// Runs an append, an upsert, a delete or a change of keys, and commits it if it changes a row.
// Without `records_reads`, the transaction is not told what the statement depends on.
void WriteDirectly(const Statement& statement, delta::Transaction& transaction, bool records_reads);

}  // namespace bayou::simulation
