// Spark's order of values, in DuckDB's SQL.

#pragma once

#include <string>
#include <vector>

#include "sql/functions/call.h"

namespace bayou::sql {

// Throws for a type with a map or a variant in it.
void RequireOrderable(const DataType& type);

// A term that DuckDB orders as Spark orders `value`.
Term OrderKey(const Term& value);

// " ORDER BY ...", or nothing if no key can tell rows apart.
std::string OrderByClause(const std::vector<SortKey>& keys);

}  // namespace bayou::sql
