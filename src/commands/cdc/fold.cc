#include "commands/cdc/fold.h"

#include <utility>
#include <vector>

namespace bayou::commands::cdc {
namespace {

using Fault = BadEvent::Fault;

// Folds the keys that start in one batch of a timeline. The last may go on in later batches.
class BatchFold {
 public:
  BatchFold(const Timeline& timeline, const Shape& shape, const Schema& retained, Cell horizon,
            store::Spool& spool)
      : timeline_(timeline),
        shape_(shape),
        horizon_(horizon),
        truncates_(timeline.Truncates()),
        decisions_(shape, retained, spool),
        fold_(shape.keeps_history ? MakeHistoryFold(shape, truncates_, decisions_)
                                  : MakeLatestFold(shape, truncates_, decisions_)) {}

  Decisions::Result FoldKeys(size_t batch) {
    std::optional<Event> previous;
    if (batch > 0) {
      const Batch& before = Load(batch - 1);
      previous = {&before, static_cast<uint32_t>(before.size - 1)};
    }
    const Batch& rows = Load(batch);
    for (Event event{&rows}; event.row < rows.size; ++event.row) {
      const bool starts_key = !previous || !SameKey(*previous, event);
      if (starts_key) EndKey();
      if (starts_key || !events_.empty()) Add(event);
      previous = event;
    }
    for (++batch; !events_.empty() && batch < timeline_.events.size(); ++batch) {
      if (!Continue(Load(batch))) break;
    }
    EndKey();
    return decisions_.Finish();
  }

  Decisions::Result RetainTruncates() {
    for (const Event& truncate : truncates_) {
      if (!truncate.is_new()) continue;
      CheckSequence(truncate, 0);
      if (shape_.keeps_history || &truncate == &truncates_.back()) decisions_.Retain(truncate);
    }
    return decisions_.Finish();
  }

 private:
  const Batch& Load(size_t batch) { return *held_.emplace_back(timeline_.events[batch].Load()); }

  bool SameKey(const Event& left, const Event& right) const {
    for (size_t i = 0; i < shape_.key_count; ++i) {
      if (!SameValue(left.value(i), right.value(i))) return false;
    }
    return true;
  }

  // Returns whether all of `rows` belong to the current key.
  bool Continue(const Batch& rows) {
    for (Event event{&rows}; event.row < rows.size; ++event.row) {
      if (!SameKey(events_[0], event)) return false;
      Add(event);
    }
    return true;
  }

  void CheckSequence(const Event& event, size_t key_count) const {
    if (event.sequence().HoldsNull()) throw BadEvent(Fault::kNullSequence, event, key_count);
    if (Order(event.sequence(), horizon_) < 0) throw BadEvent(Fault::kExpired, event, key_count);
  }

  void Add(const Event& event) {
    if (event.is_new()) {
      decisions_.CountEvent();
      for (size_t i = 0; i < shape_.key_count; ++i) {
        if (event.value(i).is_null()) throw BadEvent(Fault::kNullKey, event, shape_.key_count);
      }
      CheckSequence(event, shape_.key_count);

      const bool is_tied = !events_.empty() && events_.back().kind() != Kind::kRow &&
                           Order(events_.back().sequence(), event.sequence()) == 0;
      if (is_tied && decisions_.Repeats(events_.back(), event)) return;
      if (is_tied) throw BadEvent(Fault::kTie, event, shape_.key_count);
    }
    events_.push_back(event);
  }

  void EndKey() {
    if (events_.empty()) return;
    decisions_.StartKey(DigestKey(*events_[0].rows, events_[0].row, Event::kFirstValue,
                                  shape_.key_count, digester_));
    fold_->Fold(events_);
    events_.clear();
  }

  const Timeline& timeline_;
  const Shape& shape_;
  const Cell horizon_;
  const std::vector<Event> truncates_;
  std::vector<std::shared_ptr<const Batch>> held_;
  Decisions decisions_;
  std::unique_ptr<KeyFold> fold_;
  Digester digester_;
  std::vector<Event> events_;
};

}  // namespace

Decisions::Result FoldTimeline(const Timeline& timeline, const Shape& shape, const Schema& retained,
                               const std::optional<Column>& horizon, Context& context) {
  const auto start = [&] {
    return BatchFold(timeline, shape, retained, {horizon ? &*horizon : nullptr}, *context.spool());
  };
  Decisions::Result all = start().RetainTruncates();
  std::vector<Decisions::Result> parts(timeline.events.size());
  context.workers().ForEach(parts.size(), [&](size_t i) { parts[i] = start().FoldKeys(i); });
  for (Decisions::Result& part : parts) {
    all.Add(std::move(part));
  }
  return all;
}

}  // namespace bayou::commands::cdc
