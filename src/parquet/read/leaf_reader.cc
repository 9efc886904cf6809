#include "parquet/read/leaf_reader.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace bayou::parquet {
namespace {

// A page is decoded in slices that stay in the processor's nearest caches.
constexpr size_t kSliceEntries = 4096;

// Moves the first `count` values to the rows that are not NULL, and gives the others `filler`.
template <typename T>
void Spread(T* values, size_t count, Bytes null_flags, T filler) {
  for (size_t row = null_flags.size(); row > count;) {
    --row;
    const bool is_null = null_flags[row] != 0;
    count -= !is_null;
    const T value = values[count];
    values[row] = is_null ? filler : value;
  }
}

template <typename T>
void SpreadLast(Buffer& values, size_t count, Bytes null_flags) {
  Spread<T>(values.Extend<T>(null_flags.size() - count) - count, count, null_flags, 0);
}

// Spreads the last `count` values of `out` over one row for each flag.
void SpreadValues(size_t count, Bytes null_flags, Column& out) {
  switch (ValueWidth(out.type)) {
    case 1:
      return SpreadLast<uint8_t>(out.values, count, null_flags);
    case 2:
      return SpreadLast<uint16_t>(out.values, count, null_flags);
    case 4:
      return SpreadLast<uint32_t>(out.values, count, null_flags);
    case 8:
      return SpreadLast<uint64_t>(out.values, count, null_flags);
    case 16:
      return SpreadLast<UInt128>(out.values, count, null_flags);
    default:
      uint32_t* offsets = out.offsets.Extend<uint32_t>(null_flags.size() - count) - count - 1;
      for (size_t row = null_flags.size(); row > count; --row) {
        offsets[row] = offsets[count];
        count -= null_flags[row - 1] == 0;
      }
  }
}

}  // namespace

LeafReader::LeafReader(const SourceFile& file, size_t row_group, const Node& leaf,
                       std::optional<Converter> converter)
    : leaf_(leaf), converter_(std::move(converter)) {
  const ChunkMetadata& chunk = file.Chunk(row_group, leaf);
  next_offset_ = chunk.offset;
  entries_after_page_ = chunk.shape.entry_count;
  pages_.Open(file.input(), chunk);
  decoder_.SetLeaf(leaf, chunk.shape.codec);
}

const Page& LeafReader::PeekPage() {
  Expect(entries_after_page_ > 0, "a column chunk has too few rows");
  while (!next_page_) {
    const Page page = pages_.PageFrom(next_offset_);
    next_offset_ = page.end();
    if (!page.header.is_data()) {
      Expect(!dictionary_page_, "a column chunk has two dictionaries");
      dictionary_page_ = page;
      decoder_.set_dictionary_size(page.header.entry_count);
    } else if (page.header.entry_count > 0) {
      Expect(page.header.entry_count <= entries_after_page_, "a page has too many values");
      next_page_ = page;
    }
  }
  return *next_page_;
}

Page LeafReader::PassPage() {
  const Page page = PeekPage();
  next_page_.reset();
  entries_after_page_ -= page.header.entry_count;
  return page;
}

void LeafReader::NextSlice() {
  if (decoder_.entries_left() == 0) {
    const Page page = PassPage();
    if (page.header.holds_indices() && converter_) dictionary();
    decoder_.Open(page.header, pages_.Body(page));
  }
  slice_ = decoder_.Next(kSliceEntries);
  at_ = {};
}

// The first call comes between two pages, since it takes over the decoder.
std::shared_ptr<const Column> LeafReader::dictionary() {
  if (dictionary_) return dictionary_;
  Expect(dictionary_page_.has_value(), "a page refers to a missing dictionary");
  const Values values =
      decoder_.DecodeDictionary(dictionary_page_->header, pages_.Body(*dictionary_page_));
  auto column = std::make_shared<Column>(converter_->type());
  converter_->Append(values, *column);
  column->AppendNullFlags(nullptr, values.count);
  column->AppendNulls(1);
  return dictionary_ = column;
}

template <typename Visit>
void LeafReader::Traverse(size_t rows, Visit visit) {
  if (rows == 0) return;
  // The last row of a list goes on until the next starts, which may be pages later.
  const bool is_repeated = leaf_.levels.repetition > 0;
  do {
    if (at_.entry == slice_.count) NextSlice();
    const Position from = at_;
    rows -= slice_.Advance(at_, rows);
    visit(slice_.Slice(from, at_));
  } while (rows > 0 || (is_repeated && at_.entry == slice_.count &&
                        decoder_.entries_left() + entries_after_page_ > 0));
}

void LeafReader::Skip(size_t rows) {
  if (leaf_.levels.repetition == 0 && rows >= EntriesLeftInPage()) {
    rows -= EntriesLeftInPage();
    at_ = slice_.end();
    decoder_.Close();
    while (rows > 0 && PeekPage().header.entry_count <= rows) {
      rows -= PassPage().header.entry_count;
    }
  }
  Traverse(rows, [](const Entries& /*passed*/) {});
}

void LeafReader::Read(size_t rows, Column* out) {
  definitions_.Clear();
  repetitions_.Clear();
  Traverse(rows, [&](const Entries& entries) { Append(entries, out); });
}

void LeafReader::ReadSelected(std::span<const uint32_t> chosen, Column* out) {
  definitions_.Clear();
  repetitions_.Clear();
  for (size_t row = 0; !chosen.empty();) {
    Skip(chosen.front() - row);
    row = chosen.front();
    size_t taken = 1;
    if (leaf_.levels.repetition > 0) {
      while (taken < chosen.size() && chosen[taken] == row + taken) {
        ++taken;
      }
      Traverse(taken, [&](const Entries& entries) { Append(entries, out); });
    } else {
      if (at_.entry == slice_.count) NextSlice();
      taken = std::ranges::lower_bound(chosen, row + slice_.count - at_.entry) - chosen.begin();
      Append(Select(chosen.first(taken), row), out);
    }
    row = chosen[taken - 1] + 1;
    chosen = chosen.subspan(taken);
  }
}

// Moves past `chosen`, which are rows of the slice. `first_row` is the number of the next row.
Entries LeafReader::Select(std::span<const uint32_t> chosen, size_t first_row) {
  Entries selected = slice_;
  selected.count = chosen.size();
  selected_positions_.Resize(chosen.size() * sizeof(uint32_t));
  uint32_t* positions = selected_positions_.As<uint32_t>().data();
  size_t value_count = 0;

  if (slice_.definition == nullptr) {
    for (const uint32_t row : chosen) {
      positions[value_count++] = at_.value + (row - first_row);
    }
    slice_.Advance(at_, chosen.back() + 1 - first_row);
  } else {
    selected_definitions_.Resize(chosen.size());
    const uint8_t max = slice_.max_definition;
    auto [entry, value] = at_;
    for (size_t i = 0; i < chosen.size(); ++i) {
      for (const size_t end = at_.entry + (chosen[i] - first_row) + 1; entry < end; ++entry) {
        value += slice_.definition[entry] == max;
      }
      selected_definitions_.data()[i] = slice_.definition[entry - 1];
      positions[value_count] = value - 1;
      value_count += slice_.definition[entry - 1] == max;
    }
    at_ = {entry, value};
    selected.definition = selected_definitions_.data();
  }

  selected_values_.Reset(slice_.values.width);
  selected_values_.AppendAt(slice_.values, {positions, value_count});
  selected.values = selected_values_.view();
  return selected;
}

bool LeafReader::AreIndices(size_t rows) {
  if (EntriesLeftInPage() > 0 && !slice_.holds_indices) return false;
  if (rows <= EntriesLeftInPage()) return true;
  rows -= EntriesLeftInPage();
  for (Page page = PeekPage(); page.header.holds_indices(); page = pages_.PageFrom(page.end())) {
    if (rows <= page.header.entry_count) return true;
    rows -= page.header.entry_count;
  }
  return false;
}

bool LeafReader::ReadIndices(size_t rows, Buffer& indices) {
  if (rows == 0 || !AreIndices(rows)) return false;
  indices.Clear();
  Traverse(rows, [&](const Entries& entries) {
    auto* out = indices.Extend<uint32_t>(entries.count);
    std::ranges::copy(entries.values.AsIndices(), out);
    if (entries.definition == nullptr) return;
    Spread<uint32_t>(out, entries.values.count, NullFlags(entries), dictionary_->size - 1);
  });
  return true;
}

void LeafReader::AppendLevels(const Entries& entries) {
  if (entries.repetition != nullptr) repetitions_.Append({entries.repetition, entries.count});
  if (entries.definition != nullptr)
    return definitions_.Append({entries.definition, entries.count});
  std::memset(definitions_.Extend(entries.count), entries.max_definition, entries.count);
}

Bytes LeafReader::NullFlags(const Entries& entries) {
  flags_.Resize(entries.count);
  uint8_t* __restrict flags = flags_.data();
  const Bytes definitions(entries.definition, entries.count);
  const Levels levels = leaf_.levels;
  if (levels.slot == 0) {
    std::ranges::transform(definitions, flags,
                           [levels](uint8_t level) { return level < levels.definition; });
    return flags_.bytes();
  }
  size_t count = 0;
  for (const uint8_t level : definitions) {
    flags[count] = level < levels.definition;
    count += level >= levels.slot;
  }
  return {flags, count};
}

void LeafReader::Append(const Entries& entries, Column* out) {
  if (keeps_levels_) AppendLevels(entries);
  if (!converter_) return;

  if (entries.holds_indices) {
    AppendValuesAt(*dictionary_, entries.values.AsIndices(), *out);
  } else {
    converter_->Append(entries.values, *out);
  }
  if (entries.definition == nullptr) return out->AppendNullFlags(nullptr, entries.count);
  const Bytes flags = NullFlags(entries);
  SpreadValues(entries.values.count, flags, *out);
  out->AppendNullFlags(flags.data(), flags.size());
}

}  // namespace bayou::parquet
