// The first half of every write: finding out what happens to each row.

#pragma once

#include <cstdint>
#include <vector>

#include "commands/write/row_query.h"
#include "commands/write/target.h"

namespace bayou::commands {

// A target row that the query gave more than once. Match throws this.
struct RepeatedRow {
  int64_t file = 0;
  int64_t row = 0;
};

enum class Repeats { kRefused, kIgnored };

// Runs `query`. Inserted rows go straight to `outputs`, and the changes to old rows to
// the files of `target`, which is null if the query does not read it. Returns the rows of each
// action.
std::vector<int64_t> Match(const RowPlan& plan, const RowQuery& query, ChangedFiles* target,
                           Repeats repeats, Outputs& outputs, Context& context);

}  // namespace bayou::commands
