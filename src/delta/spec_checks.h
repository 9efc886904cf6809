#pragma once

#include "base/type.h"
#include "delta/definition.h"

namespace bayou::delta {

// Refuses a table that Spark would not create. `earlier` is the schema that the table had, whose
// fields are not held against it: other engines have other rules. It is empty for a new table.
void CheckSpec(const TableSpec& spec, const Schema& earlier);

}  // namespace bayou::delta
