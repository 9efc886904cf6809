#include "parquet/change/changes.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>

namespace bayou::parquet {
namespace {

constexpr size_t kNoRow = std::numeric_limits<size_t>::max();
constexpr size_t kEntriesPerDenseEdit = 32;

size_t FirstOf(std::span<const uint32_t> rows) { return rows.empty() ? kNoRow : rows.front(); }

inline bool SameBytes(Bytes left, Bytes right) {
  if (left.size() != right.size()) return false;
  if (left.size() > sizeof(uint64_t))
    return std::memcmp(left.data(), right.data(), left.size()) == 0;
  const uint64_t difference = Load<uint64_t>(left.data()) ^ Load<uint64_t>(right.data());
  return left.empty() || difference << (64 - 8 * left.size()) == 0;
}

bool SameLevels(const Entries& page, const Entries& fresh, const Change& change) {
  const size_t count = change.old_end.entry - change.old_begin.entry;
  if (count != change.fresh_end.entry - change.fresh_begin.entry) return false;
  for (size_t i = 0; i < count; ++i) {
    const size_t old = change.old_begin.entry + i;
    const size_t now = change.fresh_begin.entry + i;
    if (page.DefinitionAt(old) != fresh.DefinitionAt(now) ||
        (page.repetition != nullptr && page.repetition[old] != fresh.repetition[now])) {
      return false;
    }
  }
  return true;
}

bool ChangesNothing(const Entries& page, const Values& dictionary, const Entries& fresh,
                    const Change& change) {
  if (!SameLevels(page, fresh, change)) return false;
  size_t now = change.fresh_begin.value;
  for (size_t old = change.old_begin.value; old < change.old_end.value; ++old, ++now) {
    const Bytes value =
        page.holds_indices ? dictionary.At(page.values.AsIndices()[old]) : page.values.At(old);
    if (!SameBytes(value, fresh.values.At(now))) return false;
  }
  return true;
}

// Joins it to the last one if nothing lies between them.
inline void AddChange(const Change& change, std::vector<Change>& changes) {
  if (changes.empty() || changes.back().old_end.entry != change.old_begin.entry ||
      changes.back().fresh_end.entry != change.fresh_begin.entry) {
    return changes.push_back(change);
  }
  changes.back().old_end = change.old_end;
  changes.back().fresh_end = change.fresh_end;
}

}  // namespace

ChangeFinder::ChangeFinder(const LeafEdits& edits, size_t first_row)
    : fresh_(edits.fresh),
      deleted_(std::ranges::lower_bound(edits.deleted, first_row), edits.deleted.end()),
      replaced_(std::ranges::lower_bound(edits.replaced, first_row), edits.replaced.end()),
      row_(first_row) {
  fresh_.Advance(fresh_at_, edits.replaced.size() - replaced_.size());
}

size_t ChangeFinder::NextEditedRow() const {
  return std::min(FirstOf(deleted_), FirstOf(replaced_));
}

// The commonest case: no row before `end` is deleted, and each is one entry on both sides.
// `position_of` gives the place before an entry of the page.
template <typename PositionOf>
void ChangeFinder::FindReplacements(const Entries& page, size_t end, const Values& dictionary,
                                    PositionOf position_of, std::vector<Change>& changes) {
  const Values old = page.holds_indices ? dictionary : page.values;
  const uint32_t* indices = page.holds_indices ? page.values.AsIndices().data() : nullptr;
  const size_t count = std::ranges::lower_bound(replaced_, end) - replaced_.begin();
  const size_t first_row = row_;  // Locals, which the stores below cannot alias.
  const Entries fresh = fresh_;
  Position now = fresh_at_;

  for (const uint32_t row : replaced_.first(count)) {
    const Position at = position_of(row - first_row);
    const uint8_t level = page.DefinitionAt(at.entry);
    const uint8_t fresh_level = fresh.DefinitionAt(now.entry);
    const bool had_value = level == page.max_definition;
    const Position before = now;
    now = {now.entry + 1, now.value + (fresh_level == fresh.max_definition)};
    if (level == fresh_level &&
        (!had_value || SameBytes(old.At(indices != nullptr ? indices[at.value] : at.value),
                                 fresh.values.At(before.value)))) {
      continue;
    }
    AddChange({at, {at.entry + 1, at.value + had_value}, before, now}, changes);
  }
  replaced_ = replaced_.subspan(count);
  fresh_at_ = now;
}

void ChangeFinder::FindReplacements(const Entries& page, size_t end, const Values& dictionary,
                                    std::vector<Change>& changes) {
  if (page.definition == nullptr) {
    const auto position_of = [](size_t entry) { return Position{entry, entry}; };
    return FindReplacements(page, end, dictionary, position_of, changes);
  }
  // Counting the values before every entry pays only if many entries are asked for.
  const size_t dense = page.count / kEntriesPerDenseEdit;
  if (dense >= replaced_.size() || replaced_[dense] >= end) return;

  values_before_.resize(page.count);
  std::transform_exclusive_scan(
      page.definition, page.definition + page.count, values_before_.begin(), 0U, std::plus(),
      [max = page.max_definition](uint8_t level) { return level == max; });
  const auto position_of = [&](size_t entry) { return Position{entry, values_before_[entry]}; };
  FindReplacements(page, end, dictionary, position_of, changes);
}

void ChangeFinder::Find(const Entries& page, size_t rows, const Values& dictionary,
                        std::vector<Change>& changes) {
  changes.clear();
  const size_t end = row_ + rows;
  if (page.repetition == nullptr && FirstOf(deleted_) >= end) {
    FindReplacements(page, end, dictionary, changes);
  }

  Position at;
  for (size_t row = NextEditedRow(); row < end; row = NextEditedRow()) {
    page.Advance(at, row - row_);
    Change change{.old_begin = at, .fresh_begin = fresh_at_};
    page.Advance(at, 1);
    row_ = row + 1;
    if (FirstOf(replaced_) == row) {
      fresh_.Advance(fresh_at_, 1);
      replaced_ = replaced_.subspan(1);
    }
    change.old_end = at;
    change.fresh_end = fresh_at_;

    if (FirstOf(deleted_) == row) {
      deleted_ = deleted_.subspan(1);
      change.fresh_begin = fresh_at_;
    } else if (ChangesNothing(page, dictionary, fresh_, change)) {
      continue;
    }
    AddChange(change, changes);
  }
  row_ = end;
}

void ApplyChanges(const Entries& page, std::span<const Change> changes, const Entries& fresh,
                  EntryBuffer& out) {
  Position kept;
  for (const Change& change : changes) {
    out.Append(page.Slice(kept, change.old_begin));
    out.Append(fresh.Slice(change.fresh_begin, change.fresh_end));
    kept = change.old_end;
  }
  out.Append(page.Slice(kept, page.end()));
}

}  // namespace bayou::parquet
