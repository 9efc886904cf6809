#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "parquet/change/chunk_patch.h"
#include "parquet/change/column_edits.h"
#include "parquet/change/ordered_output.h"
#include "parquet/rewrite.h"
#include "parquet/write/shredder.h"

namespace bayou::parquet {

// Carries one top-level column of one row group into the new file. It patches the chunks if it can
// patch them all, and else encodes them anew.
class ColumnRewrite {
 public:
  explicit ColumnRewrite(const ColumnEdits& edits) : edits_(edits) {}

  // These three come in this order, and the object must not move between them.
  void Plan(PagePatcher& patcher);
  // Several threads may make different pieces at once.
  Piece MakePiece(size_t index, PagePatcher& patcher);
  void Summarize(PagePatcher& patcher);

  size_t piece_count() const { return pieces_.empty() ? 1 : pieces_.size(); }
  // Moves out the summary of each chunk, and counts how it was made.
  void Report(std::vector<ChunkSummary>& chunks, RewriteResult& counts);

 private:
  void ShredValues();
  std::optional<Piece> PatchInOrder(PagePatcher& patcher);

  ColumnEdits edits_;
  Shredder shredder_;
  std::vector<EntryBuffer> fresh_copies_;
  std::vector<Entries> fresh_;  // For each leaf.

  std::vector<ChunkPatch> patches_;  // For each leaf; or none, if the column is encoded anew.
  // A patch and its piece; or none, if the whole column is one piece.
  std::vector<std::pair<size_t, size_t>> pieces_;
  std::vector<ChunkSummary> summaries_;
};

}  // namespace bayou::parquet
