// SCD type 1. A key's row is its newest event; or, if that is a patch, the patches since the last
// event of another kind laid over each other. Only those that show in the row are retained.

#include <algorithm>
#include <string>
#include <vector>

#include "commands/cdc/fold.h"

namespace bayou::commands::cdc {
namespace {

class LatestFold final : public KeyFold {
 public:
  LatestFold(const Shape& shape, std::span<const Event> truncates, Decisions& decisions)
      : shape_(shape),
        truncate_(truncates.empty() ? nullptr : &truncates.back()),
        decisions_(decisions),
        sources_(shape.columns.size()),
        values_(shape.columns.size()) {}

  void Fold(std::span<const Event> events) override {
    ChooseEvents(events);
    // What lies under the patches. Without one, it is the row that the table had to begin with.
    const Event* base =
        !chosen_.empty() && chosen_.back()->kind() != Kind::kPatch ? chosen_.back() : truncate_;
    const bool is_base_new = base != nullptr && base->is_new();
    if (!is_base_new && std::ranges::none_of(chosen_, &Event::is_new)) return;

    for (const Event* event : chosen_) {
      decisions_.Retain(*event);
    }
    if (chosen_.empty() || chosen_[0]->kind() == Kind::kDelete) {
      Delete(events.back());
    } else {
      Write(is_base_new);
    }
  }

 private:
  // Finds the events that matter, newest first, and the one that gives each column its value.
  void ChooseEvents(std::span<const Event> events) {
    chosen_.clear();
    std::ranges::fill(sources_, nullptr);
    for (size_t position = events.size(); position-- > 0;) {
      const Event& event = events[position];
      if (event.origin() == Origin::kTable) break;
      if (truncate_ != nullptr && Order(event.sequence(), truncate_->sequence()) < 0) break;

      const Kind kind = event.kind();
      bool matters = kind != Kind::kPatch;
      for (size_t i = 0; i < sources_.size() && kind != Kind::kDelete; ++i) {
        if (sources_[i] != nullptr || (kind == Kind::kPatch && !event.Had(shape_, i))) continue;
        sources_[i] = &event;
        matters = true;
      }
      if (matters) chosen_.push_back(&event);
      if (kind != Kind::kPatch) break;
    }
  }

  void Delete(const Event& event) {
    for (size_t i = 0; i < values_.size(); ++i) {
      values_[i] = event.value(i);
    }
    decisions_.Add({Change::Action::kDelete, values_});
  }

  // The table holds the values of retained events.
  void Write(bool is_base_new) {
    keeps_.clear();
    for (size_t i = 0; i < values_.size(); ++i) {
      const Event* source = sources_[i];
      values_[i] = source != nullptr ? source->value(i) : Cell();
      if (i >= shape_.key_count && !(source != nullptr ? source->is_new() : is_base_new)) {
        keeps_.resize(values_.size(), '0');
        keeps_[i] = '1';
      }
    }
    // A late event does not bring back a row that another writer has deleted.
    const auto action = chosen_[0]->is_new() ? Change::Action::kUpsert : Change::Action::kUpdate;
    decisions_.Add({action, values_, keeps_});
    decisions_.NoteUpdatedValues();
  }

  const Shape& shape_;
  const Event* truncate_;
  Decisions& decisions_;
  std::vector<const Event*> chosen_;
  std::vector<const Event*> sources_;
  std::vector<Cell> values_;
  std::string keeps_;
};

}  // namespace

std::unique_ptr<KeyFold> MakeLatestFold(const Shape& shape, std::span<const Event> truncates,
                                        Decisions& decisions) {
  return std::make_unique<LatestFold>(shape, truncates, decisions);
}

}  // namespace bayou::commands::cdc
