#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/column.h"
#include "parquet/read/converter.h"
#include "parquet/read/page_decoder.h"
#include "parquet/read/page_source.h"
#include "parquet/read/source_file.h"

namespace bayou::parquet {

// Moves forward through one column chunk, by rows. It appends to a Column of the leaf's own type: a
// row for each entry that is not a missing or empty list or map.
class LeafReader {
 public:
  // With no `converter` it reads only levels, and needs no Column.
  LeafReader(const SourceFile& file, size_t row_group, const Node& leaf,
             std::optional<Converter> converter);

  // Makes each read keep its levels, from which the nodes above get their NULLs and offsets.
  void KeepLevels() { keeps_levels_ = true; }
  Bytes definitions() const { return definitions_.bytes(); }
  // Empty if the leaf is in no list or map.
  Bytes repetitions() const { return repetitions_.bytes(); }

  // These are as in ColumnCursor. ReadSelected stops after the last row that is chosen.
  void Skip(size_t rows);
  void Read(size_t rows, Column* out);
  void ReadSelected(std::span<const uint32_t> chosen, Column* out);
  bool ReadIndices(size_t rows, Buffer& indices);
  std::shared_ptr<const Column> dictionary();

 private:
  size_t EntriesLeftInPage() const { return slice_.count - at_.entry + decoder_.entries_left(); }
  const Page& PeekPage();
  Page PassPage();
  void NextSlice();
  bool AreIndices(size_t rows);

  template <typename Visit>
  void Traverse(size_t rows, Visit visit);
  Entries Select(std::span<const uint32_t> chosen, size_t first_row);
  void Append(const Entries& entries, Column* out);
  void AppendLevels(const Entries& entries);
  Bytes NullFlags(const Entries& entries);

  const Node& leaf_;
  std::optional<Converter> converter_;
  PageSource pages_;
  PageDecoder decoder_;

  int64_t next_offset_;
  std::optional<Page> next_page_;
  size_t entries_after_page_;
  std::optional<Page> dictionary_page_;
  std::shared_ptr<Column> dictionary_;

  Entries slice_;  // The part of the page that is decoded.
  Position at_;

  bool keeps_levels_ = false;
  Buffer definitions_;
  Buffer repetitions_;
  Buffer flags_;
  Buffer selected_definitions_;
  Buffer selected_positions_;
  ValueBuffer selected_values_;
};

}  // namespace bayou::parquet
