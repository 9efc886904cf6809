#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "commands/session/context.h"

namespace bayou::commands {

// One part of a join condition: a target column, or a field of one, equals a source expression.
struct JoinKey {
  ColumnPath column;
  sql::Term source_value;  // Of the column's own type.
  bool matches_null = false;
};

// The keys among the conjuncts of `condition`. `scope` is the target, and then the source.
std::vector<JoinKey> FindJoinKeys(const ast::ExpressionPtr& condition,
                                  std::span<const sql::ScopeRelation> scope, Context& context);

struct SourceSummary {
  int64_t rows = 0;
  // Holds for every target row that a source row can match, also for one that is yet to be written.
  Predicate matches;
};

// Reads the keys of `from`, which is the source with its alias.
SourceSummary SummarizeSource(const std::string& from, std::span<const JoinKey> keys,
                              Context& context);

}  // namespace bayou::commands
