// The columns that APPLY CHANGES keeps in one table, and how its state records events.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "commands/state/state.h"
#include "sql/syntax/statement.h"

namespace bayou::commands::cdc {

inline const std::string kStateName = "apply-changes";
inline const std::string kStartColumn = "__START_AT";
inline const std::string kEndColumn = "__END_AT";

// The state stores these numbers.
enum class Kind : int32_t {
  kRow = 0,     // A row that the table held with no event behind it.
  kUpsert = 1,  // Sets every column.
  kPatch = 2,   // Sets those that are not NULL, for IGNORE NULL UPDATES.
  kDelete = 3,
  kTruncate = 4,  // It has no key, and is stored under the digest 0.
};

// The state knows a key by its digest, which takes this many columns.
inline constexpr size_t kDigestColumns = 2;

// The state has a row for each event that still matters, in these columns.
struct Retained {
  static constexpr size_t kKeyLow = 0;
  static constexpr size_t kKeyHigh = 1;
  static constexpr size_t kSequence = 2;
  static constexpr size_t kKind = 3;
  static constexpr size_t kDigest = 4;   // Of the event's values.
  static constexpr size_t kPresent = 5;  // By column number: '1' for a value, '0' for NULL.
  // Then come the untracked columns of type 2, whose older values the table does not hold.
  static constexpr size_t kFirstValue = 6;
};

struct StoredColumn {
  Field field;          // As in the table.
  size_t position = 0;  // In the table.
  size_t number = 0;    // In the state. It never changes.
  // If not, an earlier statement stored it, and this one's events have NULL there.
  bool is_provided = true;
  bool is_tracked = true;
  std::optional<size_t> retained;  // The state's column for its values.
};

struct Shape {
  bool has_untracked() const;
  // The columns, of which the first `count`. All may be NULL.
  Schema Fields(size_t count = SIZE_MAX) const;

  std::vector<StoredColumn> columns;  // By number, so the keys come first.
  size_t key_count = 0;
  size_t number_count = 0;  // It counts dropped columns too.
  DataType sequence_type;
  bool keeps_history = false;
  bool has_patches = false;    // In this statement or an earlier one.
  bool has_truncates = false;  // Whether the state may hold one.
};

// What `state` knows of `table`, as the last statement left it. Empty for a new state.
Shape RecallShape(const state::State& state, const delta::Definition& table);

// The shape for `statement`, whose events have `provided` and sequences of `sequence_type`. Records
// it in `state`. Fails if the state was made for other keys or the other SCD type.
Shape SettleShape(const ast::ApplyChanges& statement, const Schema& provided,
                  const DataType& sequence_type, const TableWrite& write, state::State& state);

// The fields of `schema` that `choice` means, in their order.
Schema Choose(const ast::ColumnChoice& choice, const Schema& schema);

}  // namespace bayou::commands::cdc
