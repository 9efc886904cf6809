#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "parquet/change/changes.h"
#include "parquet/change/ordered_output.h"
#include "parquet/format/leaf_statistics.h"
#include "parquet/options.h"
#include "parquet/read/page_decoder.h"
#include "parquet/read/page_source.h"
#include "parquet/write/dictionary.h"
#include "parquet/write/layout.h"
#include "parquet/write/page_encoder.h"

namespace bayou::parquet {

// Consecutive pages of a chunk, which can be patched apart from the others: the dictionary with all
// pages that refer to it, or pages that refer to none.
struct Segment {
  const store::InputFile& file;
  const ChunkMetadata& chunk;
  const OutputLeaf& leaf;
  const WriteOptions& options;
  std::span<const Page> pages;
  size_t first_row = 0;
  // Pages that change are always measured. This asks for the others too.
  bool measures_all = false;
};

struct PatchedSegment {
  void Keep(const Page& page);
  void Add(EncodedPage page);

  Piece piece;
  std::vector<PageHeader> headers;
  size_t old_row_count = 0;

  LeafStatistics measured;
  int64_t old_null_count = 0;  // What the measured pages had before.
  LeafStatistics removed;      // The bounds of the values that may be gone.
  std::vector<Page> unmeasured;
};

// Edits pages without converting their values, and copies those in which nothing changes. It is
// for one thread at a time, and keeps its memory from segment to segment.
class PagePatcher {
 public:
  // The dictionary page and the data pages of a chunk.
  std::vector<Page> ListPages(const store::InputFile& file, const ChunkMetadata& chunk);

  // Nothing if a page starts in the middle of a row.
  std::optional<PatchedSegment> Patch(const Segment& segment, const LeafEdits& edits);

 private:
  // Of a page that refers to the dictionary, while its entries are held.
  struct HeldPage {
    const Page* page;
    Position begin;
    Position end;
    bool is_changed;
  };

  struct Run;

  bool Decode(const Page& page, Run& run);
  bool PatchPlain(const Page& page, Run& run);
  bool PatchIndices(Run& run);
  void HoldIndices(const Page& page, Run& run);
  bool DropUnusedValues(Run& run);
  void WriteIndices(bool is_renumbered, Run& run);
  void EncodeAnew(Run& run);

  PageSource source_;
  PageDecoder decoder_;
  PageEncoder encoder_;
  Dictionary dictionary_;
  std::vector<Change> changes_;
  std::vector<HeldPage> held_;
  EntryBuffer patched_;
  ValueBuffer values_;
  Buffer fresh_indices_;
};

}  // namespace bayou::parquet
