#include "parquet/change/reencode.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "parquet/column_cursor.h"
#include "parquet/write/shredder.h"

namespace bayou::parquet {
namespace {

constexpr size_t kBatchRows = 2048;

// Removes and returns the rows before `end`.
std::span<const uint32_t> TakeBefore(size_t end, std::span<const uint32_t>& rows) {
  const size_t count = std::ranges::lower_bound(rows, end) - rows.begin();
  return std::exchange(rows, rows.subspan(count)).first(count);
}

// Edits the rows of a column, a batch at a time.
class RowEditor {
 public:
  explicit RowEditor(const ColumnEdits& edits)
      : values_(edits.values),
        deleted_(edits.deleted),
        replaced_(edits.replaced),
        edited_(edits.field.type) {}

  bool changed_rows() const { return changed_rows_; }

  // `batch` starts at the row `first`, and is spoilt.
  const Column& Edit(size_t first, Column& batch) {
    const size_t count = batch.size;
    const std::span<const uint32_t> deleted = TakeBefore(first + count, deleted_);
    const std::span<const uint32_t> replaced = TakeBefore(first + count, replaced_);
    if (deleted.empty() && replaced.empty()) return batch;

    if (!replaced.empty()) batch.AppendRange(*values_, next_value_, replaced.size());
    next_value_ += replaced.size();
    sources_.resize(count);
    std::iota(sources_.begin(), sources_.end(), 0);
    for (size_t i = 0; i < replaced.size(); ++i) {
      changed_rows_ = changed_rows_ || !Identical(batch, replaced[i] - first, batch, count + i);
      sources_[replaced[i] - first] = count + i;
    }
    for (const uint32_t row : deleted) {
      changed_rows_ = true;
      sources_[row - first] = kDeleted;
    }
    std::erase(sources_, kDeleted);

    edited_.Clear();
    edited_.AppendRows(batch, sources_);
    return edited_;
  }

 private:
  static constexpr uint32_t kDeleted = ~uint32_t{0};

  const Column* values_;
  std::span<const uint32_t> deleted_;
  std::span<const uint32_t> replaced_;
  size_t next_value_ = 0;
  bool changed_rows_ = false;
  std::vector<uint32_t> sources_;
  Column edited_;
};

}  // namespace

ReencodedColumn Reencode(const ColumnEdits& edits) {
  PageEncoder pages;
  std::vector<ChunkEncoder> encoders;
  for (const OutputLeaf& leaf : edits.leaves) {
    encoders.emplace_back(leaf, edits.options, pages);
  }
  const Shredder::Visit encode = [&](size_t leaf, const Entries& entries) {
    encoders[leaf - edits.node.first_leaf].Append(entries);
  };

  ColumnCursor cursor(edits.file, edits.row_group, edits.field);
  RowEditor editor(edits);
  Shredder shredder;
  Column batch(edits.field.type);
  const size_t row_count = edits.file.row_groups()[edits.row_group].count;
  for (size_t first = 0; first < row_count; first += kBatchRows) {
    batch.Clear();
    cursor.Read(std::min(kBatchRows, row_count - first), batch);
    shredder.Shred(edits.node, editor.Edit(first, batch), encode);
  }

  ReencodedColumn column{.piece = {.changes_rows = editor.changed_rows()}};
  for (ChunkEncoder& encoder : encoders) {
    EncodedChunk chunk = encoder.Finish();
    for (EncodedPage& page : chunk.pages) {
      column.piece.parts.push_back({.bytes = std::move(page.bytes)});
    }
    column.chunks.push_back(std::move(chunk.summary));
  }
  return column;
}

}  // namespace bayou::parquet
