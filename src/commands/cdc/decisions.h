// What follows from a timeline: changes to the table's rows, and events for the state.

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "commands/cdc/timeline.h"

namespace bayou::commands::cdc {

// One row of the table that is to change.
struct Change {
  enum class Action : int32_t { kUpsert, kUpdate, kDelete };
  // The columns of a change as a row. Those of the shape follow, and for type 2 then the interval.
  enum ColumnIndex : size_t { kAction, kKeeps, kFirstValue };
  enum IntervalIndex : size_t { kStart, kEnd, kOldEnd };

  static Schema Columns(const Shape& shape);

  Action action = Action::kUpsert;
  std::span<const Cell> values;  // One for each column of the shape.
  // '1' for each column that keeps what the table has; or empty.
  std::string_view keeps;
  // For type 2. The row that changes is the one from `start` to `old_end`.
  Cell start;
  Cell end;
  Cell old_end;
};

// An event that the user has to mend. It is thrown with its key and its sequence.
struct BadEvent {
  enum class Fault { kNullKey, kNullSequence, kExpired, kTie, kOverlap };

  BadEvent(Fault what, const Event& event, size_t key_count);

  Fault fault;
  Batch row;  // The keys, if it has any, and then the sequence.
};

// Collects the decisions of one thread. The events that it is given must live until Finish.
class Decisions {
 public:
  struct Result {
    void Add(Result other);

    std::vector<store::SpooledBatch> changes;
    std::vector<store::SpooledBatch> retained;
    int64_t event_count = 0;      // Of the batch.
    bool keeps_values = false;    // Whether any change has `keeps`.
    bool updates_values = false;  // Whether an old row may change in more than its interval.
  };

  // `retained` has the state's columns, but the values are of the table's types.
  Decisions(const Shape& shape, const Schema& retained, store::Spool& spool);

  // The key that the next calls are about.
  void StartKey(Digest key) { key_ = key; }
  void Add(const Change& change);
  void CountEvent() { ++result_.event_count; }
  void NoteUpdatedValues() { result_.updates_values = true; }
  void Retain(const Event& event);

  // Whether two events of one key and sequence are the same. The second is new.
  bool Repeats(const Event& first, const Event& second);

  Result Finish();

 private:
  int64_t DigestOf(const Event& event);

  const Shape& shape_;
  std::vector<std::optional<size_t>> retained_values_;  // The shape's column for each.
  RowGatherer changes_;
  RowGatherer retained_;
  Digester digester_;
  Digest key_;
  Result result_;
};

}  // namespace bayou::commands::cdc
