#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "parquet/change/page_patcher.h"
#include "parquet/read/source_file.h"
#include "parquet/write/chunk_encoder.h"

namespace bayou::parquet {

// Carries one column chunk into the new file, copied or patched, in pieces.
class ChunkPatch {
 public:
  // The leaf must have an origin. Everything must outlive this object.
  ChunkPatch(const SourceFile& file, size_t row_group, const OutputLeaf& leaf,
             const LeafEdits& edits, const WriteOptions& options);

  // Divides the chunk. Returns false if its pages are not fit to be patched.
  bool Plan(PagePatcher& patcher);

  size_t piece_count() const { return segments_.empty() ? 1 : segments_.size(); }
  // Several threads may make different pieces at once, but those of a repeated leaf must be made
  // in order. Only a repeated leaf may turn out unfit here, and give nothing.
  std::optional<Piece> MakePiece(size_t index, PagePatcher& patcher);

  // The rest is for when all pieces are made.
  bool is_changed() const;
  ChunkSummary Summarize(PagePatcher& patcher) const;

 private:
  struct Slot {
    std::span<const Page> pages;
    size_t first_row = 0;
    PatchedSegment result;
  };

  bool Divide();
  Segment SegmentOf(std::span<const Page> pages, size_t first_row, bool measures_all) const;
  LeafStatistics Statistics(PagePatcher& patcher) const;

  const SourceFile& file_;
  const ChunkMetadata& chunk_;
  const OutputLeaf& leaf_;
  const WriteOptions& options_;
  LeafEdits edits_;
  size_t row_count_;
  std::optional<LeafStatistics> old_statistics_;
  std::vector<Page> pages_;
  std::vector<Slot> segments_;  // None if the chunk is copied unseen.
};

}  // namespace bayou::parquet
