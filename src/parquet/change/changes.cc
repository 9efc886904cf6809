#include "parquet/change/changes.h"

#include <algorithm>
#include <cstring>
#include <limits>

namespace bayou::parquet {
namespace {

constexpr size_t kNoRow = std::numeric_limits<size_t>::max();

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

// The commonest case: no row before `end` is deleted, and each is one value on both sides.
void ChangeFinder::FindAmongValues(const Entries& page, size_t end, const Values& dictionary,
                                   std::vector<Change>& changes) {
  const Values old = page.holds_indices ? dictionary : page.values;
  const uint32_t* indices = page.holds_indices ? page.values.AsIndices().data() : nullptr;
  const size_t count = std::ranges::lower_bound(replaced_, end) - replaced_.begin();
  const std::span<const uint32_t> rows = replaced_.first(count);
  const size_t first_row = row_;
  const size_t first_fresh = fresh_at_.value;
  const Values fresh = fresh_.values.Slice(first_fresh, count);

  for (size_t i = 0; i < count; ++i) {
    const size_t at = rows[i] - first_row;
    if (SameBytes(old.At(indices != nullptr ? indices[at] : at), fresh.At(i))) continue;
    const size_t now = first_fresh + i;
    AddChange({{at, at}, {at + 1, at + 1}, {now, now}, {now + 1, now + 1}}, changes);
  }
  replaced_ = replaced_.subspan(count);
  fresh_.Advance(fresh_at_, count);
}

void ChangeFinder::Find(const Entries& page, size_t rows, const Values& dictionary,
                        std::vector<Change>& changes) {
  changes.clear();
  const size_t end = row_ + rows;
  if (page.repetition == nullptr && page.definition == nullptr && fresh_.definition == nullptr &&
      FirstOf(deleted_) >= end && !replaced_.empty()) {
    FindAmongValues(page, end, dictionary, changes);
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
