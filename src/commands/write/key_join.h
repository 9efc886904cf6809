// The join of a plain upsert, without DuckDB. A hash join would copy whole source rows into its
// table and out again. This one holds only the source's keys, finds the target row of each, and
// then streams the source past them.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "commands/write/row_query.h"

namespace bayou::commands {

// A MERGE whose condition is nothing but equal columns, and whose clauses have no conditions.
struct KeyJoin {
  // Of one type, which is neither floating-point nor nested.
  struct Key {
    size_t target_column = 0;
    size_t source_column = 0;
    bool matches_null = false;
  };

  // Its last two columns are each row's file and position.
  std::shared_ptr<const engine::Source> target;
  // Among the selected rows' columns, its own follow the target's.
  std::shared_ptr<const engine::Source> source;
  std::vector<Key> keys;
  size_t source_rows = 0;
  size_t source_key_bytes = 0;

  // The numbers of the actions for source rows with and without a match, or 0 to drop those rows.
  int32_t matched_action = 0;
  int32_t unmatched_action = 0;
};

// Hands the rows of `query` to sinks, in any order. Returns false, and hands over none, if the
// query computes a value or needs one of the target's, if the keys do not fit in memory, or if
// several target rows have one key.
bool RunKeyJoin(const KeyJoin& join, const RowQuery& query, const engine::SinkFactory& make_sink,
                Context& context);

}  // namespace bayou::commands
