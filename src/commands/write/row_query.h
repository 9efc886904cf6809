// The one query behind INSERT, UPDATE, DELETE and MERGE. For each row that a statement selects, it
// gives the action that applies and the new values, with defaults, generated columns and identities
// filled in and the table's constraints checked.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/write/column_rules.h"

namespace bayou::commands {

// The alias of the selected rows. For a statement with a target, their first columns are those of
// the target's scan.
inline const std::string kSelected = "m";
// The alias of the new rows, for RowPlan::checks.
inline const std::string kNewRow = "n";

struct Action {
  enum class Kind { kUpdate, kDelete, kInsert };

  Kind kind = Kind::kInsert;
  // Empty for a delete. Otherwise one for each column of the table, of exactly its type, and absent
  // where the statement gives no value.
  std::vector<std::optional<sql::Term>> values;
};

struct KeyJoin;
struct MergeJoin;

struct RowPlan {
  // What follows FROM, WHERE included.
  std::string from;
  // Gives the number of a row's action, from 1; or 0 for a target row that is matched, but left as
  // it is. Empty if there is just one action, for all rows.
  std::string action_number;
  std::vector<Action> actions;
  bool has_target = false;
  std::vector<RowCheck> checks;  // Besides the table's own.
  // Another way to the rows of `from`, if there is one.
  const KeyJoin* key_join = nullptr;
  const MergeJoin* join = nullptr;  // For a MERGE.
  // Gives each row that takes an identity a number of its own, from 1. Empty to count them in
  // order.
  std::string identity_ordinal;
};

struct RowQuery {
  // The control columns, which follow the values. An inserted row has no file or position.
  static constexpr size_t kAction = 0;
  static constexpr size_t kFile = 1;
  static constexpr size_t kRow = 2;

  std::string sql;
  Schema schema;
  // The table's columns that the query gives values for, ascending: all, if anything is inserted.
  std::vector<size_t> carried_columns;
  // Those of them that an update may change. The rest are unspecified in updated rows.
  std::vector<size_t> updated_columns;
  // If the query neither computes nor checks any value: which columns of the selected rows it
  // gives.
  std::optional<std::vector<size_t>> picked_columns;
};

RowQuery BuildRowQuery(const RowPlan& plan, const delta::Definition& table, Context& context);

// The table's schema after the query has inserted `rows_by_action`, if identities were used up.
std::optional<Schema> AdvanceIdentities(const RowPlan& plan, const Schema& schema,
                                        std::span<const int64_t> rows_by_action);

}  // namespace bayou::commands
