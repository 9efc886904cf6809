// All that is known of the keys of one batch, in order: its events, those that the state retains,
// and rows of the table.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "commands/cdc/cell.h"
#include "commands/cdc/digest.h"
#include "commands/cdc/feed.h"

namespace bayou::commands::cdc {

enum class Origin : int32_t { kTable, kState, kBatch };

// One row of a timeline.
struct Event {
  enum ColumnIndex : size_t { kOrigin, kKind, kSequence, kEnd, kDigest, kPresent, kFirstValue };

  Origin origin() const { return static_cast<Origin>(NumberAt(kOrigin)); }
  bool is_new() const { return origin() == Origin::kBatch; }
  Kind kind() const { return static_cast<Kind>(NumberAt(kKind)); }
  // For a version in the table, these are its interval. Either may then be NULL.
  Cell sequence() const { return At(kSequence); }
  Cell end() const { return At(kEnd); }
  // By position in the shape. A retained event has only its keys and its untracked values.
  Cell value(size_t column) const { return At(kFirstValue + column); }
  // Whether the event had a value there, even if it was not retained.
  bool Had(const Shape& shape, size_t column) const;

  Cell At(size_t column) const { return {&rows->columns[column], row}; }
  int32_t NumberAt(size_t column) const { return rows->columns[column].values.As<int32_t>()[row]; }

  const Batch* rows = nullptr;
  uint32_t row = 0;
};

struct Timeline {
  // The truncates of all batches, oldest first, as events without values.
  std::vector<Event> Truncates() const;

  Batch truncates;
  // Sorted by key, sequence, origin and kind. It holds all keys of the table if a truncate is new.
  std::vector<store::SpooledBatch> events;
};

Timeline ReadTimeline(const Feed& feed, const Shape& shape, state::State& state, TableWrite& write);

// The digest of the `count` keys that start at the column `first` of `rows`.
Digest DigestKey(const Batch& rows, uint32_t row, size_t first, size_t count, Digester& digester);

// The rows of `sql`, which start with `key_count` keys, after two columns with the keys' digest.
std::shared_ptr<const engine::Source> WithKeyDigests(const std::string& sql, const Schema& schema,
                                                     size_t key_count, Context& context);

}  // namespace bayou::commands::cdc
