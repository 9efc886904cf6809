#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "base/buffer.h"
#include "base/column.h"

namespace bayou::parquet {

class FieldReader;
class SourceFile;

// Moves forward through one top-level column of one row group, holding a page of each leaf. It is
// for one thread at a time, and must not outlive its FileReader. No call may pass the last row.
class ColumnCursor {
 public:
  ColumnCursor(const SourceFile& file, size_t row_group, const Field& wanted);
  ColumnCursor(ColumnCursor&& other) noexcept;
  ColumnCursor& operator=(ColumnCursor&& other) noexcept;
  ~ColumnCursor();

  // Costs nothing until the next read, which passes whole pages without decompressing them.
  void Skip(size_t rows) { skipped_ += rows; }

  // Appends the next `rows` rows to `out`, which has the wanted type.
  void Read(size_t rows, Column& out);

  // Moves on by `rows`, and appends only those at `chosen`, which are ascending and distinct.
  void ReadSelected(size_t rows, std::span<const uint32_t> chosen, Column& out);

  // If the column is not nested and all of the next `rows` rows are dictionary-coded, moves past
  // them and sets `indices` to a uint32_t for each: its row of dictionary(). Otherwise it stays.
  bool ReadIndices(size_t rows, Buffer& indices);

  // In the wanted type, with one more row at the end, which is NULL. It is the same object on
  // every call. ReadIndices must have returned true before.
  std::shared_ptr<const Column> dictionary();

 private:
  void CatchUp();

  const SourceFile* file_;
  std::unique_ptr<FieldReader> reader_;
  size_t skipped_ = 0;
};

}  // namespace bayou::parquet
