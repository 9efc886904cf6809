#pragma once

#include <span>

#include "base/column.h"
#include "delta/definition.h"

namespace bayou::commands {

// Fails if `rows`, which holds the table's `columns`, has a NULL where the schema allows none. As
// in Spark, a NULL struct counts as a NULL in each of its fields.
void CheckNotNull(const delta::Definition& table, std::span<const size_t> columns,
                  const Batch& rows);

}  // namespace bayou::commands
