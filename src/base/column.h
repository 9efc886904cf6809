// Rows in memory, a column at a time.

#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/type.h"
#include "base/value.h"

namespace bayou {

// The bytes that one value takes in Column::values, or 0 for strings, binaries and nested types.
// A boolean and a void take one byte. A decimal is an int64_t up to 18 digits, and else an Int128.
size_t ValueWidth(const DataType& type);

// Whether Column::offsets is in use: for strings, binaries, arrays and maps.
bool HasOffsets(const DataType& type);

// Values of one type, laid out like an Arrow array, but with a byte for each NULL flag.
// A NULL row has a slot in `values` whose content is unspecified, an empty range in `offsets`,
// and, in a struct, a NULL in each child.
struct Column {
  explicit Column(DataType type = {});
  static Column Repeat(const DataType& type, const Value& value, size_t count);

  bool IsNull(size_t row) const { return !nulls.empty() && nulls.data()[row] != 0; }
  size_t CountNulls() const;
  std::string_view StringAt(size_t row) const {
    const auto* starts = offsets.As<uint32_t>().data();
    return AsText(Bytes(values.data() + starts[row], starts[row + 1] - starts[row]));
  }
  // For primitive types only.
  Value ValueAt(size_t row) const;

  // `value` must be NULL if the type is nested.
  void Append(const Value& value);
  void AppendNulls(size_t count);
  void AppendRange(const Column& source, size_t first, size_t count);
  void AppendRows(const Column& source, std::span<const uint32_t> rows);

  // Extends `nulls` and `size` by `count` rows, for code that fills the other members itself.
  // `flags` is null if none of the rows is NULL.
  void AppendNullFlags(const uint8_t* flags, size_t count);

  // Removes the rows, and keeps the memory.
  void Clear();
  size_t ByteSize() const;

  DataType type;
  size_t size = 0;
  Buffer nulls;    // Empty if no row is NULL; or a byte a row, 1 for NULL.
  Buffer values;   // Fixed-width values, or the bytes of all strings.
  Buffer offsets;  // size + 1 uint32_t, from 0: positions in `values`, or rows of the children.
  std::vector<Column> children;  // One for each of type.fields().
};

// Whether two values of one type are the same bit for bit, so 0.0 differs from -0.0.
bool Identical(const Column& left, size_t left_row, const Column& right, size_t right_row);

// `position` as an entry of Column::offsets. Fails past 2 GiB, which is also Arrow's limit.
uint32_t CheckedOffset(size_t position);

// Columns of equal length.
struct Batch {
  Batch() = default;
  explicit Batch(const Schema& schema);

  void AppendRange(const Batch& source, size_t first, size_t count);
  void AppendRows(const Batch& source, std::span<const uint32_t> rows);
  // No rows, and the same types.
  Batch EmptyCopy() const;
  void Clear();
  size_t ByteSize() const;

  size_t size = 0;
  std::vector<Column> columns;
};

}  // namespace bayou
