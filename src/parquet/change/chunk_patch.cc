#include "parquet/change/chunk_patch.h"

#include <algorithm>
#include <utility>

#include "parquet/read/footer_statistics.h"

namespace bayou::parquet {
namespace {

// A page is decoded whole, and so are all pages of a dictionary together. A chunk with more than
// this is encoded anew, which needs little memory.
constexpr size_t kMaxHeldEntries = 8 << 20;
// Small enough for all threads to share one large chunk.
constexpr size_t kSegmentSize = 1 << 20;

std::optional<LeafStatistics> OldStatistics(const SourceFile& file, size_t row_group,
                                            const OutputLeaf& leaf) {
  switch (leaf.tracking) {
    case OutputLeaf::Tracking::kBounds:
      return ExactStatistics(file, row_group, *leaf.origin, leaf.type);
    case OutputLeaf::Tracking::kLevels:
      return ExactLevelCounts(file, row_group, *leaf.origin);
    default:
      return LeafStatistics{};
  }
}

// Whether each old bound is still reached: it was not removed, or a measured value is as far out.
bool BoundsSurvive(const LeafStatistics& old, const LeafStatistics& removed,
                   const LeafStatistics& measured) {
  if (IsNull(removed.min)) return !old.is_cut;
  const bool has_values = !IsNull(measured.min);
  return !old.is_cut && (removed.min > old.min || (has_values && measured.min <= old.min)) &&
         (removed.max < old.max || (has_values && measured.max >= old.max));
}

}  // namespace

ChunkPatch::ChunkPatch(const SourceFile& file, size_t row_group, const OutputLeaf& leaf,
                       const LeafEdits& edits, const WriteOptions& options)
    : file_(file),
      chunk_(file.Chunk(row_group, *leaf.origin)),
      leaf_(leaf),
      options_(options),
      edits_(edits),
      row_count_(file.row_groups()[row_group].count),
      old_statistics_(OldStatistics(file, row_group, leaf)) {}

bool ChunkPatch::Plan(PagePatcher& patcher) {
  if (edits_.empty() && old_statistics_) return true;
  pages_ = patcher.ListPages(file_.input(), chunk_);
  return Divide();
}

bool ChunkPatch::Divide() {
  size_t row = 0;
  for (std::span<const Page> rest = pages_; !rest.empty();) {
    const bool has_dictionary = !rest.front().header.is_data();
    const size_t first_row = row;
    size_t count = has_dictionary ? 1 : 0;
    for (size_t size = 0; count < rest.size() && (has_dictionary || size < kSegmentSize); ++count) {
      const PageHeader& header = rest[count].header;
      if (header.holds_indices() != has_dictionary) break;
      size += header.uncompressed_size;
      row += header.entry_count;
      if ((has_dictionary ? row : header.entry_count) > kMaxHeldEntries) return false;
    }
    if (count == 0) return false;  // Indices after a page that has none.
    segments_.push_back({rest.first(count), first_row});
    rest = rest.subspan(count);
  }
  return true;
}

Segment ChunkPatch::SegmentOf(std::span<const Page> pages, size_t first_row,
                              bool measures_all) const {
  return {file_.input(), chunk_, leaf_, options_, pages, first_row, measures_all};
}

std::optional<Piece> ChunkPatch::MakePiece(size_t index, PagePatcher& patcher) {
  if (segments_.empty()) {
    Piece whole;
    whole.parts.push_back({.offset = chunk_.offset, .size = chunk_.shape.compressed_size});
    return whole;
  }

  Slot& slot = segments_[index];
  if (index > 0 && leaf_.levels.repetition > 0) {
    slot.first_row = segments_[index - 1].first_row + segments_[index - 1].result.old_row_count;
  }
  const bool measures_all = !old_statistics_ || leaf_.tracking != OutputLeaf::Tracking::kBounds;
  std::optional<PatchedSegment> result =
      patcher.Patch(SegmentOf(slot.pages, slot.first_row, measures_all), edits_);
  if (!result) return std::nullopt;
  slot.result = std::move(*result);
  Expect(index + 1 < segments_.size() || slot.first_row + slot.result.old_row_count == row_count_,
         "a column chunk does not have the rows of its row group");
  return Piece{std::move(slot.result.piece.parts), slot.result.piece.changes_rows};
}

bool ChunkPatch::is_changed() const {
  return std::ranges::any_of(segments_,
                             [](const Slot& slot) { return slot.result.piece.changes_rows; });
}

// Pages that were not measured are vouched for by the old statistics, if they can be.
LeafStatistics ChunkPatch::Statistics(PagePatcher& patcher) const {
  if (old_statistics_ && !is_changed()) return *old_statistics_;
  LeafStatistics total;
  LeafStatistics removed;
  int64_t old_null_count = 0;
  bool is_whole = true;
  for (const Slot& slot : segments_) {
    total.Merge(slot.result.measured);
    removed.Merge(slot.result.removed);
    old_null_count += slot.result.old_null_count;
    is_whole &= slot.result.unmeasured.empty();
  }
  if (is_whole) return total;

  if (BoundsSurvive(*old_statistics_, removed, total)) {
    total.Merge(*old_statistics_);
    total.null_count -= old_null_count;
    return total;
  }
  for (const Slot& slot : segments_) {
    if (slot.result.unmeasured.empty()) continue;
    total.Merge(patcher.Patch(SegmentOf(slot.result.unmeasured, 0, true), {}).value().measured);
  }
  return total;
}

ChunkSummary ChunkPatch::Summarize(PagePatcher& patcher) const {
  if (segments_.empty()) return {chunk_.shape, *old_statistics_};
  ChunkSummary summary{{.codec = chunk_.shape.codec}, Statistics(patcher)};
  for (const Slot& slot : segments_) {
    for (const PageHeader& header : slot.result.headers) {
      summary.shape.Add(header);
    }
  }
  return summary;
}

}  // namespace bayou::parquet
