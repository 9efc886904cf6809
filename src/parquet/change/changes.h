// Edits as they fall on the entries of one leaf.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "parquet/format/entries.h"

namespace bayou::parquet {

// Rows count from the start of the row group.
struct LeafEdits {
  bool empty() const { return deleted.empty() && replaced.empty(); }

  std::span<const uint32_t> deleted;
  std::span<const uint32_t> replaced;
  Entries fresh;  // A row for each of `replaced`.
};

// Some entries of a page give way to some fresh ones, or to none.
struct Change {
  Position old_begin;
  Position old_end;
  Position fresh_begin;
  Position fresh_end;
};

// Walks through the edits, along with the pages of a chunk.
class ChangeFinder {
 public:
  // `edits` must outlive this object.
  ChangeFinder(const LeafEdits& edits, size_t first_row);

  // Whether an edit falls on the next `rows` rows.
  bool Touches(size_t rows) const { return NextEditedRow() < row_ + rows; }
  // Moves past rows that it does not touch.
  void Pass(size_t rows) { row_ += rows; }

  // Moves past the `rows` rows of `page`, and sets what really changes in it.
  void Find(const Entries& page, size_t rows, const Values& dictionary,
            std::vector<Change>& changes);

 private:
  size_t NextEditedRow() const;
  // It may leave the edits to the general walk of Find.
  void FindReplacements(const Entries& page, size_t end, const Values& dictionary,
                        std::vector<Change>& changes);
  template <typename PositionOf>
  void FindReplacements(const Entries& page, size_t end, const Values& dictionary,
                        PositionOf position_of, std::vector<Change>& changes);

  const Entries& fresh_;
  std::span<const uint32_t> deleted_;
  std::span<const uint32_t> replaced_;
  Position fresh_at_;
  size_t row_;
  std::vector<uint32_t> values_before_;  // For each entry of the page.
};

// Appends `page` as the changes leave it. `fresh` holds indices if the page does.
void ApplyChanges(const Entries& page, std::span<const Change> changes, const Entries& fresh,
                  EntryBuffer& out);

}  // namespace bayou::parquet
