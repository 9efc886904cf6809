// Decides, key by key, what a timeline means.

#pragma once

#include <memory>
#include <optional>
#include <span>

#include "commands/cdc/decisions.h"

namespace bayou::commands::cdc {

// The rules of one SCD type. For one thread.
class KeyFold {
 public:
  virtual ~KeyFold() = default;

  // `events` are those of one key, in the timeline's order, and none repeats another.
  virtual void Fold(std::span<const Event> events) = 0;
};

// The arguments must outlive the result. `truncates` are in order.
std::unique_ptr<KeyFold> MakeLatestFold(const Shape& shape, std::span<const Event> truncates,
                                        Decisions& decisions);
std::unique_ptr<KeyFold> MakeHistoryFold(const Shape& shape, std::span<const Event> truncates,
                                         Decisions& decisions);

// Folds all keys, on all threads. `retained` is as for Decisions, and no event may be before
// `horizon`. Throws BadEvent.
Decisions::Result FoldTimeline(const Timeline& timeline, const Shape& shape, const Schema& retained,
                               const std::optional<Column>& horizon, Context& context);

}  // namespace bayou::commands::cdc
