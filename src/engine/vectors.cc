#include "engine/vectors.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "base/error.h"

namespace bayou::engine {
namespace {

using duckdb::FlatVector;
using duckdb::ListVector;
using duckdb::LogicalType;
using duckdb::string_t;
using duckdb::StructVector;
using duckdb::UnifiedVectorFormat;
using duckdb::Vector;

constexpr uint32_t kNullRow = UINT32_MAX;

struct ColumnHolder : duckdb::AuxiliaryDataHolder {
  explicit ColumnHolder(std::shared_ptr<const Column> held) : column(std::move(held)) {}

  std::shared_ptr<const Column> column;
};

size_t WidthOf(const Vector& vector) {
  return duckdb::GetTypeIdSize(vector.GetType().InternalType());
}

// ---- From a column to a vector ----

void FillNumbers(const Column& column, size_t first, size_t count, Vector& vector) {
  const size_t width = ValueWidth(column.type);
  const uint8_t* from = column.values.data() + first * width;
  auto* to = FlatVector::GetDataMutable(vector);
  // DuckDB keeps short decimals in fewer bytes than we do.
  const auto* wide = reinterpret_cast<const int64_t*>(from);
  if (WidthOf(vector) == width) {
    std::memcpy(to, from, count * width);
  } else if (WidthOf(vector) == sizeof(int32_t)) {
    std::copy_n(wide, count, reinterpret_cast<int32_t*>(to));
  } else {
    std::copy_n(wide, count, reinterpret_cast<int16_t*>(to));
  }
}

// Builds DuckDB's 16-byte strings without branching on their lengths. It reads past a string's
// end, into the buffer's padding.
void FillStrings(const Column& column, size_t first, size_t count, Vector& vector) {
  const uint32_t* offsets = column.offsets.As<uint32_t>().data() + first;
  auto* to = reinterpret_cast<uint64_t*>(FlatVector::GetDataMutable(vector));
  if (column.values.empty()) {
    std::fill_n(to, 2 * count, 0);
    return;
  }
  for (size_t row = 0; row < count; ++row) {
    const uint8_t* start = column.values.data() + offsets[row];
    const uint32_t length = offsets[row + 1] - offsets[row];
    UInt128 bytes = 0;
    std::memcpy(&bytes, start, sizeof(bytes));
    bytes &= (UInt128{1} << (8 * std::min<uint32_t>(length, string_t::INLINE_LENGTH))) - 1;
    to[2 * row] = length | (static_cast<uint64_t>(bytes) << 32);
    to[2 * row + 1] = length <= string_t::INLINE_LENGTH ? static_cast<uint64_t>(bytes >> 32)
                                                        : reinterpret_cast<uint64_t>(start);
  }
}

void FillFields(const std::shared_ptr<const Column>& column, size_t first, size_t count,
                Vector& vector) {
  for (size_t i = 0; i < column->children.size(); ++i) {
    FillVector({column, &column->children[i]}, first, count, StructVector::GetEntries(vector)[i]);
  }
}

void FillLists(const std::shared_ptr<const Column>& column, size_t first, size_t count,
               Vector& vector) {
  const uint32_t* offsets = column->offsets.As<uint32_t>().data() + first;
  auto* entries = FlatVector::GetDataMutable<duckdb::list_entry_t>(vector);
  for (size_t row = 0; row < count; ++row) {
    entries[row] = {offsets[row] - offsets[0], offsets[row + 1] - offsets[row]};
  }

  const size_t elements = offsets[count] - offsets[0];
  ListVector::Reserve(vector, elements);
  Vector& child = ListVector::GetChildMutable(vector);
  if (column->type.id() == TypeId::kMap) {
    FillFields(column, offsets[0], elements, child);
  } else {
    FillVector({column, column->children.data()}, offsets[0], elements, child);
  }
  ListVector::SetListSize(vector, elements);
}

// ---- From a vector to a column ----

// Which rows of a vector to take: the first `count`, or those listed. kNullRow stands for a NULL.
struct Rows {
  size_t count = 0;
  const uint32_t* listed = nullptr;
};

// Rows as positions in a vector's data, with its NULLs marked. `storage` backs the result.
Rows Resolve(const UnifiedVectorFormat& format, Rows rows, std::vector<uint32_t>& storage) {
  if (rows.listed == nullptr && format.validity.CannotHaveNull()) {
    return {rows.count, format.sel->data()};
  }
  storage.resize(rows.count);
  for (size_t i = 0; i < rows.count; ++i) {
    const uint32_t row = rows.listed != nullptr ? rows.listed[i] : i;
    const uint32_t position = row == kNullRow ? kNullRow : format.sel->get_index(row);
    storage[i] = position != kNullRow && format.validity.RowIsValid(position) ? position : kNullRow;
  }
  return {rows.count, storage.data()};
}

template <typename From, typename To = From>
void AppendNumbers(const UnifiedVectorFormat& format, Rows rows, Column& column) {
  const auto* from = reinterpret_cast<const From*>(format.data);
  To* to = column.values.Extend<To>(rows.count);
  if (rows.listed == nullptr) {
    std::copy_n(from, rows.count, to);
    return;
  }
  for (size_t i = 0; i < rows.count; ++i) {
    to[i] = rows.listed[i] == kNullRow ? To{} : static_cast<To>(from[rows.listed[i]]);
  }
}

void AppendFixedWidth(const UnifiedVectorFormat& format, size_t width, Rows rows, Column& column) {
  const bool widens = width < ValueWidth(column.type);
  switch (width) {
    case 1:
      return AppendNumbers<int8_t>(format, rows, column);
    case 2:
      return widens ? AppendNumbers<int16_t, int64_t>(format, rows, column)
                    : AppendNumbers<int16_t>(format, rows, column);
    case 4:
      return widens ? AppendNumbers<int32_t, int64_t>(format, rows, column)
                    : AppendNumbers<int32_t>(format, rows, column);
    case 8:
      return AppendNumbers<int64_t>(format, rows, column);
    default:
      return AppendNumbers<duckdb::hugeint_t>(format, rows, column);
  }
}

void AppendStrings(const UnifiedVectorFormat& format, Rows rows, Column& column) {
  static const string_t kEmpty("", 0);
  const auto* strings = reinterpret_cast<const string_t*>(format.data);
  const auto string_at = [&](size_t i) -> const string_t& {
    if (rows.listed == nullptr) return strings[i];
    return rows.listed[i] == kNullRow ? kEmpty : strings[rows.listed[i]];
  };

  const size_t start = column.values.size();
  auto* offsets = column.offsets.Extend<uint32_t>(rows.count);
  size_t end = start;
  for (size_t i = 0; i < rows.count; ++i) {
    end += string_at(i).GetSize();
    offsets[i] = end;
  }
  uint8_t* to = column.values.Extend(CheckedOffset(end) - start);
  for (size_t i = 0; i < rows.count; ++i) {
    const string_t& text = string_at(i);
    if (text.IsInlined()) {
      std::memcpy(to, text.GetPrefix(), string_t::INLINE_LENGTH);
    } else {
      std::memcpy(to, text.GetData(), text.GetSize());
    }
    to += text.GetSize();
  }
}

void AppendRows(const Vector& vector, Rows rows, Column& column);

void AppendFields(const Vector& vector, Rows rows, Column& column) {
  for (size_t i = 0; i < column.children.size(); ++i) {
    AppendRows(StructVector::GetEntries(vector)[i], rows, column.children[i]);
  }
}

void AppendLists(const Vector& vector, const UnifiedVectorFormat& format, Rows rows,
                 Column& column) {
  const auto* entries = reinterpret_cast<const duckdb::list_entry_t*>(format.data);
  const size_t start = column.offsets.As<uint32_t>().back();
  std::vector<uint32_t> elements;
  for (size_t i = 0; i < rows.count; ++i) {
    const uint32_t position = rows.listed != nullptr ? rows.listed[i] : i;
    if (position != kNullRow) {
      elements.resize(elements.size() + entries[position].length);
      std::iota(elements.end() - entries[position].length, elements.end(),
                entries[position].offset);
    }
    column.offsets.AppendValue(CheckedOffset(start + elements.size()));
  }
  if (elements.empty()) return;

  const Vector& child = ListVector::GetChild(vector);
  if (column.type.id() == TypeId::kMap) {
    child.Flatten();
    AppendFields(child, {elements.size(), elements.data()}, column);
  } else {
    AppendRows(child, {elements.size(), elements.data()}, column.children[0]);
  }
}

void AppendRows(const Vector& vector, Rows rows, Column& column) {
  if (column.type == TypeId::kVoid) return column.AppendNulls(rows.count);
  if (column.type.is_nested()) vector.Flatten();

  UnifiedVectorFormat format;
  vector.ToUnifiedFormat(format);
  std::vector<uint32_t> storage;
  const Rows positions = Resolve(format, rows, storage);
  if (ValueWidth(column.type) != 0) {
    AppendFixedWidth(format, WidthOf(vector), positions, column);
  } else if (!column.type.is_nested()) {
    AppendStrings(format, positions, column);
  } else if (HasOffsets(column.type)) {
    AppendLists(vector, format, positions, column);
  } else {
    AppendFields(vector, positions, column);
  }

  std::vector<uint8_t> nulls(storage.size());
  std::ranges::transform(storage, nulls.begin(), [](uint32_t row) { return row == kNullRow; });
  column.AppendNullFlags(nulls.empty() ? nullptr : nulls.data(), rows.count);
}

}  // namespace

LogicalType ToLogicalType(const DataType& type) {
  switch (type.id()) {
    case TypeId::kVoid:
    case TypeId::kBoolean:
      return LogicalType::BOOLEAN;
    case TypeId::kByte:
      return LogicalType::TINYINT;
    case TypeId::kShort:
      return LogicalType::SMALLINT;
    case TypeId::kInteger:
    case TypeId::kYearMonthInterval:
      return LogicalType::INTEGER;
    case TypeId::kLong:
    case TypeId::kDayTimeInterval:
      return LogicalType::BIGINT;
    case TypeId::kFloat:
      return LogicalType::FLOAT;
    case TypeId::kDouble:
      return LogicalType::DOUBLE;
    case TypeId::kDecimal:
      return LogicalType::DECIMAL(type.precision(), type.scale());
    case TypeId::kString:
      return LogicalType::VARCHAR;
    case TypeId::kBinary:
      return LogicalType::BLOB;
    case TypeId::kDate:
      return LogicalType::DATE;
    case TypeId::kTimestamp:
    case TypeId::kTimestampNtz:
      return LogicalType::TIMESTAMP;
    case TypeId::kArray:
      return LogicalType::LIST(ToLogicalType(type.element()));
    case TypeId::kMap:
      return LogicalType::MAP(ToLogicalType(type.key()), ToLogicalType(type.value()));
    case TypeId::kStruct:
    case TypeId::kVariant:
      break;
  }
  duckdb::child_list_t<LogicalType> fields;
  for (const Field& field : type.fields()) {
    fields.emplace_back(duckdb::Identifier(field.name), ToLogicalType(field.type));
  }
  return LogicalType::STRUCT(std::move(fields));
}

void FillVector(const std::shared_ptr<const Column>& column, size_t first, size_t count,
                Vector& vector) {
  if (count == 0) return;
  if (ValueWidth(column->type) != 0) {
    FillNumbers(*column, first, count, vector);
  } else if (!column->type.is_nested()) {
    FillStrings(*column, first, count, vector);
    duckdb::StringVector::AddAuxiliaryData(vector, duckdb::make_uniq<ColumnHolder>(column));
  } else if (HasOffsets(column->type)) {
    FillLists(column, first, count, vector);
  } else {
    FillFields(column, first, count, vector);
  }
  FlatVector::SetSize(vector, count);

  if (column->nulls.empty()) return;
  duckdb::ValidityMask& validity = FlatVector::ValidityMutable(vector);
  for (size_t row = 0; row < count; ++row) {
    if (column->IsNull(first + row)) validity.SetInvalid(row);
  }
}

void AppendVector(const Vector& vector, size_t count, Column& column) {
  AppendRows(vector, {count}, column);
}

void ReadChunk(const duckdb::DataChunk& chunk, Batch& batch) {
  batch.Clear();
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    AppendVector(chunk.data[i], chunk.size(), batch.columns[i]);
  }
  batch.size = chunk.size();
}

}  // namespace bayou::engine
