#include "parquet/change/column_rewrite.h"

#include <algorithm>
#include <iterator>

#include "parquet/change/reencode.h"

namespace bayou::parquet {

void ColumnRewrite::ShredValues() {
  fresh_.resize(edits_.leaves.size());
  if (edits_.replaced.empty()) return;
  if (edits_.node.kind == Node::Kind::kLeaf) {
    return shredder_.Shred(edits_.node, *edits_.values,
                           [&](size_t /*leaf*/, const Entries& entries) { fresh_[0] = entries; });
  }
  fresh_copies_.resize(fresh_.size());
  shredder_.Shred(edits_.node, *edits_.values, [&](size_t leaf, const Entries& entries) {
    const size_t index = leaf - edits_.node.first_leaf;
    fresh_copies_[index].Append(entries);
    fresh_[index] = fresh_copies_[index].view();
  });
}

void ColumnRewrite::Plan(PagePatcher& patcher) {
  if (std::ranges::count(edits_.leaves, nullptr, &OutputLeaf::origin) > 0) return;
  ShredValues();
  patches_.reserve(edits_.leaves.size());
  for (size_t i = 0; i < edits_.leaves.size(); ++i) {
    patches_.emplace_back(edits_.file, edits_.row_group, edits_.leaves[i],
                          LeafEdits{edits_.deleted, edits_.replaced, fresh_[i]}, edits_.options);
    if (!patches_.back().Plan(patcher)) return patches_.clear();
  }

  // A repeated leaf may turn out unfit late, so no piece of its column can be written early.
  const auto is_repeated = [](const OutputLeaf& leaf) { return leaf.levels.repetition > 0; };
  if (std::ranges::any_of(edits_.leaves, is_repeated)) return;
  for (size_t patch = 0; patch < patches_.size(); ++patch) {
    for (size_t piece = 0; piece < patches_[patch].piece_count(); ++piece) {
      pieces_.emplace_back(patch, piece);
    }
  }
}

std::optional<Piece> ColumnRewrite::PatchInOrder(PagePatcher& patcher) {
  if (patches_.empty()) return std::nullopt;
  Piece whole;
  for (ChunkPatch& patch : patches_) {
    for (size_t index = 0; index < patch.piece_count(); ++index) {
      std::optional<Piece> piece = patch.MakePiece(index, patcher);
      if (!piece) return std::nullopt;
      whole.Append(std::move(*piece));
    }
  }
  return whole;
}

Piece ColumnRewrite::MakePiece(size_t index, PagePatcher& patcher) {
  if (!pieces_.empty()) {
    const auto [patch, piece] = pieces_[index];
    return patches_[patch].MakePiece(piece, patcher).value();
  }
  if (std::optional<Piece> patched = PatchInOrder(patcher)) return std::move(*patched);

  patches_.clear();
  ReencodedColumn column = Reencode(edits_);
  summaries_ = std::move(column.chunks);
  return std::move(column.piece);
}

void ColumnRewrite::Summarize(PagePatcher& patcher) {
  for (const ChunkPatch& patch : patches_) {
    summaries_.push_back(patch.Summarize(patcher));
  }
}

void ColumnRewrite::Report(std::vector<ChunkSummary>& chunks, RewriteResult& counts) {
  if (patches_.empty()) counts.chunks_encoded += std::ssize(summaries_);
  for (const ChunkPatch& patch : patches_) {
    ++(patch.is_changed() ? counts.chunks_patched : counts.chunks_copied);
  }
  std::ranges::move(summaries_, std::back_inserter(chunks));
}

}  // namespace bayou::parquet
