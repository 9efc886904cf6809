// SCD type 2. It replays a key's events to get its versions, and compares those with the table's.
//
// A retained event takes its values from the version that covers it, and from the state only those
// that a later event of that version has overwritten. So what another writer changed in the table
// stays changed, and what it deleted stays deleted.

#include <algorithm>
#include <utility>
#include <vector>

#include "commands/cdc/fold.h"

namespace bayou::commands::cdc {
namespace {

struct Version {
  Cell start;
  Cell end;
  std::vector<Cell> values;
};

// A row of the table.
struct Stored {
  const Event* row = nullptr;
  // Of the retained events that it covers.
  const Event* last_event = nullptr;
  bool has_first_event = false;
};

struct Step {
  // In their order at one sequence.
  enum class Type { kRowEnds, kTruncate, kRowStarts, kEvent };

  Cell sequence;
  Type type = Type::kEvent;
  const Event* event = nullptr;
  // The row that ends or starts, or that covers a retained event. Null if there is none.
  const Stored* stored = nullptr;
};

bool IsBefore(Cell sequence, Cell end) { return end.is_null() || Order(sequence, end) < 0; }

class HistoryFold final : public KeyFold {
 public:
  HistoryFold(const Shape& shape, std::span<const Event> truncates, Decisions& decisions)
      : shape_(shape),
        has_untracked_(shape.has_untracked()),
        truncates_(truncates),
        first_new_truncate_(std::ranges::find_if(truncates, &Event::is_new)),
        decisions_(decisions) {}

  void Fold(std::span<const Event> events) override {
    const Event* first_new = FindFirstNew(events);
    if (first_new == nullptr) return;

    ListSteps(events, first_new->sequence());
    Retain(events, first_new->sequence());
    versions_.clear();
    is_open_ = false;
    is_settled_ = true;
    for (const Step& step : steps_) {
      Take(step);
    }
    Reconcile();
  }

 private:
  const Event* FindFirstNew(std::span<const Event> events) const {
    const auto event = std::ranges::find_if(events, &Event::is_new);
    const Event* first = event != events.end() ? &*event : nullptr;
    if (first_new_truncate_ != truncates_.end() &&
        (first == nullptr || Order(first_new_truncate_->sequence(), first->sequence()) < 0)) {
      return &*first_new_truncate_;
    }
    return first;
  }

  void ListSteps(std::span<const Event> events, Cell first_new) {
    steps_.clear();
    stored_.clear();
    stored_.reserve(events.size());
    for (const Event& event : events) {
      if (event.origin() == Origin::kTable) {
        AddRow(event);
      } else {
        steps_.push_back({event.sequence(), Step::Type::kEvent, &event, Cover(event)});
      }
    }
    for (size_t i = 0; i < stored_.size(); ++i) {
      const Cell end = stored_[i].row->end();
      const bool goes_on =
          i + 1 < stored_.size() && Order(end, stored_[i + 1].row->sequence()) == 0;
      if (!end.is_null() && !goes_on) steps_.push_back({end, Step::Type::kRowEnds});
    }
    const auto is_settled = [&](const Event& it) { return Order(it.sequence(), first_new) < 0; };
    for (auto it = std::ranges::partition_point(truncates_, is_settled); it != truncates_.end();
         ++it) {
      steps_.push_back({it->sequence(), Step::Type::kTruncate, &*it});
    }

    const auto is_earlier = [](const Step& left, const Step& right) {
      const std::weak_ordering order = Order(left.sequence, right.sequence);
      return order != 0 ? order < 0 : left.type < right.type;
    };
    if (!std::ranges::is_sorted(steps_, is_earlier)) std::ranges::stable_sort(steps_, is_earlier);
  }

  void AddRow(const Event& row) {
    // A row that covers no sequence is left alone.
    if (!IsBefore(row.sequence(), row.end())) return;
    if (!stored_.empty() && IsBefore(row.sequence(), stored_.back().row->end())) {
      throw BadEvent(BadEvent::Fault::kOverlap, row, shape_.key_count);
    }
    steps_.push_back(
        {row.sequence(), Step::Type::kRowStarts, &row, &stored_.emplace_back(Stored{&row})});
  }

  const Stored* Cover(const Event& event) {
    if (event.is_new() || event.kind() == Kind::kDelete || stored_.empty()) return nullptr;
    Stored& stored = stored_.back();
    if (!IsBefore(event.sequence(), stored.row->end())) return nullptr;
    stored.last_event = &event;
    if (Order(event.sequence(), stored.row->sequence()) == 0) stored.has_first_event = true;
    return &stored;
  }

  // A row without events is retained like one, if new events may overwrite its values.
  void Retain(std::span<const Event> events, Cell first_new) {
    for (const Event& event : events) {
      if (event.is_new()) decisions_.Retain(event);
    }
    for (const Stored& stored : stored_) {
      const Event& row = *stored.row;
      if (stored.last_event != nullptr || !IsBefore(first_new, row.end())) continue;
      const bool has_tie =
          &row != &events.back() && Order((&row + 1)->sequence(), row.sequence()) == 0;
      if (has_untracked_ || has_tie) decisions_.Retain(row);
    }
  }

  // Until the first new event the table is right as it is, and the past is settled.
  void Take(const Step& step) {
    if (step.event != nullptr && step.event->is_new()) is_settled_ = false;
    switch (step.type) {
      case Step::Type::kRowEnds:
        return Close(step.sequence);
      case Step::Type::kTruncate:
        if (!is_settled_) Close(step.sequence);
        return;
      case Step::Type::kRowStarts:
        if (!step.stored->has_first_event) Write(step, true);
        return;
      case Step::Type::kEvent:
        return TakeEvent(step);
    }
  }

  void TakeEvent(const Step& step) {
    const Event& event = *step.event;
    const bool is_gone = !event.is_new() && step.stored == nullptr;
    if (event.kind() == Kind::kDelete || is_gone) {
      if (!is_settled_) Close(step.sequence);
      return;
    }
    const bool opens = event.kind() == Kind::kRow ||
                       (is_settled_ && Order(step.sequence, step.stored->row->sequence()) == 0);
    Write(step, opens);
  }

  // The value that the step's event leaves in a column.
  Cell ValueAfter(const Step& step, size_t column) const {
    const Event& event = *step.event;
    const bool is_retained = event.origin() == Origin::kState;
    const bool is_in_table =
        is_retained && (shape_.columns[column].is_tracked || step.stored->last_event == &event);
    if (is_in_table && is_settled_) return step.stored->row->value(column);

    const bool had_value = event.Had(shape_, column);
    if (event.kind() == Kind::kPatch && !had_value) {
      return is_open_ ? versions_.back().values[column] : Cell();
    }
    // The state lacks the value if the column was tracked at the time.
    const bool is_missing = is_retained && had_value && event.value(column).is_null();
    return is_in_table || is_missing ? step.stored->row->value(column) : event.value(column);
  }

  void Write(const Step& step, bool opens) {
    std::vector<Cell> values(shape_.columns.size());
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = ValueAfter(step, i);
      if (is_open_ && !opens && shape_.columns[i].is_tracked) {
        opens = !SameValue(values[i], versions_.back().values[i]);
      }
    }
    if (opens) Close(step.sequence);
    if (!is_open_) versions_.push_back({step.sequence});
    versions_.back().values = std::move(values);
    is_open_ = true;
  }

  void Close(Cell sequence) {
    if (!std::exchange(is_open_, false)) return;
    versions_.back().end = sequence;
    if (Order(versions_.back().start, sequence) == 0) versions_.pop_back();
  }

  // Both lists are sorted by start, which identifies a version.
  void Reconcile() {
    auto stored = stored_.begin();
    for (const Version& version : versions_) {
      for (; stored != stored_.end() && Order(stored->row->sequence(), version.start) < 0;
           ++stored) {
        Delete(*stored->row);
      }
      if (stored != stored_.end() && Order(stored->row->sequence(), version.start) == 0) {
        Update(*stored++->row, version);
      } else {
        decisions_.Add({Change::Action::kUpsert, version.values, {}, version.start, version.end});
      }
    }
    for (; stored != stored_.end(); ++stored) {
      Delete(*stored->row);
    }
  }

  void Update(const Event& row, const Version& version) {
    bool has_same_values = true;
    for (size_t i = 0; i < version.values.size() && has_same_values; ++i) {
      has_same_values = SameValue(row.value(i), version.values[i]);
    }
    if (has_same_values && Order(row.end(), version.end) == 0) return;
    if (!has_same_values) decisions_.NoteUpdatedValues();
    decisions_.Add(
        {Change::Action::kUpdate, version.values, {}, version.start, version.end, row.end()});
  }

  void Delete(const Event& row) {
    std::vector<Cell> keys(shape_.columns.size());
    for (size_t i = 0; i < shape_.key_count; ++i) {
      keys[i] = row.value(i);
    }
    decisions_.Add({Change::Action::kDelete, keys, {}, row.sequence(), {}, row.end()});
  }

  const Shape& shape_;
  const bool has_untracked_;
  const std::span<const Event> truncates_;
  const std::span<const Event>::iterator first_new_truncate_;
  Decisions& decisions_;

  std::vector<Stored> stored_;
  std::vector<Step> steps_;
  std::vector<Version> versions_;
  bool is_open_ = false;  // Whether the last version goes on.
  bool is_settled_ = true;
};

}  // namespace

std::unique_ptr<KeyFold> MakeHistoryFold(const Shape& shape, std::span<const Event> truncates,
                                         Decisions& decisions) {
  return std::make_unique<HistoryFold>(shape, truncates, decisions);
}

}  // namespace bayou::commands::cdc
