#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "commands/session/context.h"

namespace bayou::commands {

// One part of a join condition: a target column, or a field of one, equals a source expression.
struct JoinKey {
  ColumnPath column;
  sql::Term source_value;  // Of the column's own type.
  bool matches_null = false;
  // For a side that is a whole column, and is compared as it is stored: its position.
  std::optional<size_t> target_column;
  std::optional<size_t> source_column;
  sql::Term target_value;  // `column`, over the target.
};

// The keys among the conjuncts of `condition`. `scope` is the target, and then the source.
std::vector<JoinKey> FindJoinKeys(const ast::ExpressionPtr& condition,
                                  std::span<const sql::ScopeRelation> scope, Context& context);

struct SourceSummary {
  int64_t rows = 0;
  size_t key_bytes = 0;
  // Holds for every target row that a source row can match, also for one that is yet to be written.
  Predicate matches;
};

// Reads the keys of `source`, which they call `s`.
SourceSummary SummarizeSource(const std::shared_ptr<const engine::Source>& source,
                              std::span<const JoinKey> keys, Context& context);

}  // namespace bayou::commands
