// The rules that set DataFrameWriter's saves apart from INSERT. The option saveMode marks them.

#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "base/type.h"

namespace bayou::commands {

class TableWrite;

// A save converts nothing: at any depth, a field of `data` must have the type of its namesake in
// `table`, or be void, or be an integer that Parquet stores alike.
void CheckSavedTypes(const Schema& table, const Schema& data);

// partitionBy may be left out, but must not differ from the table's.
void CheckSavedPartitioning(std::span<const std::string> table, std::span<const std::string> given);

// The option dataChange = false, which tells streams and change feeds to pass over the commit.
// Spark takes the user's word for it. This fails if the write evidently does more than move rows.
void MarkAsRearranged(TableWrite& write, int64_t inserted_rows);

}  // namespace bayou::commands
