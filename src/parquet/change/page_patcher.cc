#include "parquet/change/page_patcher.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "parquet/write/chunk_encoder.h"

namespace bayou::parquet {
namespace {

// Whether each value of a dictionary is referred to: a byte each.
Buffer FindUsed(std::span<const uint32_t> indices, size_t dictionary_size) {
  constexpr size_t kBlock = 16 << 10;
  Buffer used(dictionary_size);
  uint8_t* flags = used.data();
  std::memset(flags, 0, dictionary_size);
  // A small dictionary is soon known to be used whole.
  uint8_t* first_unused = flags;
  for (size_t done = 0; done < indices.size() && first_unused != nullptr; done += kBlock) {
    for (const uint32_t index : indices.subspan(done, std::min(kBlock, indices.size() - done))) {
      flags[index] = 1;
    }
    first_unused =
        static_cast<uint8_t*>(std::memchr(first_unused, 0, flags + dictionary_size - first_unused));
  }
  return used;
}

}  // namespace

void PatchedSegment::Keep(const Page& page) {
  piece.parts.push_back({.offset = page.offset, .size = page.end() - page.offset});
  headers.push_back(page.header);
}

void PatchedSegment::Add(EncodedPage page) {
  piece.parts.push_back({.bytes = std::move(page.bytes)});
  headers.push_back(page.header);
}

// One call of Patch.
struct PagePatcher::Run {
  Codec codec() const { return segment.chunk.shape.codec; }

  // Whether the pages can be copied unseen. A list's rows are known only from its levels.
  bool Passes(size_t entry_count) {
    if (segment.measures_all || leaf.levels.repetition > 0 || finder.Touches(entry_count)) {
      return false;
    }
    finder.Pass(entry_count);
    out.old_row_count += entry_count;
    return true;
  }

  void KeepUnmeasured(std::span<const Page> pages) {
    for (const Page& page : pages) {
      out.Keep(page);
      out.unmeasured.push_back(page);
    }
  }

  const Segment& segment;
  const OutputLeaf& leaf;
  const Entries& fresh;
  ChangeFinder finder;
  Entries page;  // As decoded last.
  PatchedSegment out;
};

std::vector<Page> PagePatcher::ListPages(const store::InputFile& file, const ChunkMetadata& chunk) {
  source_.Open(file, chunk);
  std::vector<Page> pages;
  for (size_t entries_left = chunk.shape.entry_count; entries_left > 0;) {
    pages.push_back(source_.PageFrom(pages.empty() ? chunk.offset : pages.back().end()));
    const PageHeader& header = pages.back().header;
    Expect(header.is_data() || pages.size() == 1, "a dictionary follows another page");
    if (!header.is_data()) continue;
    Expect(header.entry_count <= entries_left, "a page has too many values");
    entries_left -= header.entry_count;
  }
  return pages;
}

std::optional<PatchedSegment> PagePatcher::Patch(const Segment& segment, const LeafEdits& edits) {
  source_.Open(segment.file, segment.chunk);
  decoder_.SetLeaf(*segment.leaf.origin, segment.chunk.shape.codec);
  Run run{segment, segment.leaf, edits.fresh, ChangeFinder(edits, segment.first_row)};

  const bool is_patched =
      segment.pages.front().header.is_data()
          ? std::ranges::all_of(segment.pages,
                                [&](const Page& page) { return PatchPlain(page, run); })
          : PatchIndices(run);
  if (!is_patched) return std::nullopt;
  return std::move(run.out);
}

// Also finds the changes. Returns false if the page starts in the middle of a row.
bool PagePatcher::Decode(const Page& page, Run& run) {
  decoder_.Open(page.header, source_.Body(page));
  run.page = decoder_.Next(page.header.entry_count);
  size_t rows = run.page.count;
  if (run.page.repetition != nullptr && rows > 0) {
    if (run.page.repetition[0] != 0) return false;
    rows = CountLevel(run.page.repetition, run.page.count, 0);
  }
  run.finder.Find(run.page, rows, dictionary_.values(), changes_);
  run.out.old_row_count += rows;
  run.out.piece.changes_rows |= !changes_.empty();
  return true;
}

bool PagePatcher::PatchPlain(const Page& page, Run& run) {
  const bool is_passed = run.Passes(page.header.entry_count);
  if (!is_passed && !Decode(page, run)) return false;
  if (is_passed || (changes_.empty() && !run.segment.measures_all)) {
    run.KeepUnmeasured({&page, 1});
    return true;
  }

  run.out.old_null_count += static_cast<int64_t>(run.page.count - run.page.values.count);
  if (changes_.empty()) {
    run.leaf.Measure(run.page, run.out.measured);
    run.out.Keep(page);
    return true;
  }

  values_.Reset(run.page.values.width);
  for (const Change& change : changes_) {
    values_.Append(run.page.Slice(change.old_begin, change.old_end).values);
  }
  run.leaf.MeasureValues(values_.view(), run.out.removed);

  patched_.Clear();
  ApplyChanges(run.page, changes_, run.fresh, patched_);
  if (patched_.count() == 0) return true;
  run.leaf.Measure(patched_.view(), run.out.measured);
  run.out.Add(encoder_.EncodeData(run.leaf, run.codec(), patched_.view(), 0));
  return true;
}

// The indices of all pages are held, since only all of them tell which values are still in use.
bool PagePatcher::PatchIndices(Run& run) {
  const Page& dictionary_page = run.segment.pages.front();
  const std::span<const Page> pages = run.segment.pages.subspan(1);
  size_t entry_count = 0;
  for (const Page& page : pages) {
    entry_count += page.header.entry_count;
  }
  if (run.Passes(entry_count)) {
    run.KeepUnmeasured(run.segment.pages);
    return true;
  }

  dictionary_.Reset(
      decoder_.DecodeDictionary(dictionary_page.header, source_.Body(dictionary_page)));
  patched_.Clear();
  held_.clear();
  for (const Page& page : pages) {
    if (!Decode(page, run)) return false;
    HoldIndices(page, run);
  }
  if (!run.out.piece.changes_rows && !run.segment.measures_all) {
    run.out.old_null_count = 0;
    run.KeepUnmeasured(run.segment.pages);
    return true;
  }

  const bool is_renumbered = DropUnusedValues(run);
  const size_t size_limit =
      std::max(2 * run.segment.options.dictionary_bytes, dictionary_page.header.uncompressed_size);
  if (run.out.piece.changes_rows && dictionary_.ByteSize() > size_limit) {
    EncodeAnew(run);
  } else {
    WriteIndices(is_renumbered, run);
  }
  return true;
}

void PagePatcher::HoldIndices(const Page& page, Run& run) {
  fresh_indices_.Resize(run.fresh.values.count * sizeof(uint32_t));
  for (const Change& change : changes_) {
    if (change.fresh_begin.value == change.fresh_end.value) continue;
    dictionary_.Encode(run.fresh.Slice(change.fresh_begin, change.fresh_end).values,
                       fresh_indices_.As<uint32_t>().data() + change.fresh_begin.value);
  }
  Entries fresh = run.fresh;
  fresh.holds_indices = true;
  fresh.values = Values::OfIndices(fresh_indices_.As<uint32_t>());

  const Position begin = patched_.view().end();
  ApplyChanges(run.page, changes_, fresh, patched_);
  held_.push_back({&page, begin, patched_.view().end(), !changes_.empty()});
  run.out.old_null_count += static_cast<int64_t>(run.page.count - run.page.values.count);
}

// A value that no row has must not stay in the file. Returns whether there was any.
bool PagePatcher::DropUnusedValues(Run& run) {
  const std::span<uint32_t> indices = patched_.indices();
  const Buffer used = FindUsed(indices, dictionary_.size());
  if (CountLevel(used.data(), used.size(), 0) == 0) return false;

  std::vector<uint32_t> kept;
  std::vector<uint32_t> dropped;
  std::vector<uint32_t> renumbered(used.size());
  kept.reserve(used.size());
  for (size_t index = 0; index < used.size(); ++index) {
    renumbered[index] = kept.size();
    (used.data()[index] != 0 ? kept : dropped).push_back(index);
  }
  for (uint32_t& index : indices) {
    index = renumbered[index];
  }

  const Values old = dictionary_.values();
  values_.Reset(old.width);
  values_.AppendAt(old, dropped);
  run.leaf.MeasureValues(values_.view(), run.out.removed);
  values_.Reset(old.width);
  values_.AppendAt(old, kept);
  dictionary_.Reset(values_.view());
  return true;
}

void PagePatcher::WriteIndices(bool is_renumbered, Run& run) {
  const Entries entries = patched_.view();
  const bool is_changed = run.out.piece.changes_rows;
  if (entries.count == 0 && is_changed) return;
  run.leaf.Measure(entries, run.out.measured);
  run.leaf.MeasureValues(dictionary_.values(), run.out.measured);

  // Pages that were only to be measured stay as they are, with any values that were never used.
  is_renumbered &= is_changed;
  const Page& dictionary_page = run.segment.pages.front();
  if (is_renumbered || dictionary_.size() > dictionary_page.header.entry_count) {
    run.out.Add(encoder_.EncodeDictionary(run.leaf, run.codec(), dictionary_.values()));
  } else {
    run.out.Keep(dictionary_page);
  }
  for (const HeldPage& held : held_) {
    if (!held.is_changed && !is_renumbered) {
      run.out.Keep(*held.page);
    } else if (held.begin.entry < held.end.entry) {
      run.out.Add(encoder_.EncodeData(run.leaf, run.codec(), entries.Slice(held.begin, held.end),
                                      dictionary_.size()));
    }
  }
}

// For a dictionary that new values have made too large.
void PagePatcher::EncodeAnew(Run& run) {
  WriteOptions options = run.segment.options;
  options.codec = run.codec();
  ChunkEncoder encoder(run.leaf, options, encoder_);
  for (const HeldPage& held : held_) {
    encoder.Append(
        LookUp(patched_.view().Slice(held.begin, held.end), dictionary_.values(), values_));
  }

  EncodedChunk chunk = encoder.Finish();
  run.out.measured = std::move(chunk.summary.statistics);
  for (EncodedPage& page : chunk.pages) {
    run.out.Add(std::move(page));
  }
}

}  // namespace bayou::parquet
