#include "base/column.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

#include "base/error.h"

namespace bayou {
namespace {

template <typename T>
void GatherAs(const Buffer& source, std::span<const uint32_t> rows, Buffer& target) {
  const T* from = source.As<T>().data();
  T* to = target.Extend<T>(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    to[i] = from[rows[i]];
  }
}

void Gather(const Buffer& source, size_t width, std::span<const uint32_t> rows, Buffer& target) {
  switch (width) {
    case 1:
      return GatherAs<uint8_t>(source, rows, target);
    case 2:
      return GatherAs<uint16_t>(source, rows, target);
    case 4:
      return GatherAs<uint32_t>(source, rows, target);
    case 8:
      return GatherAs<uint64_t>(source, rows, target);
    default:
      return GatherAs<Int128>(source, rows, target);
  }
}

// Appends the ranges of `rows` to the offsets, and returns their total length.
size_t GatherOffsets(const Buffer& source, std::span<const uint32_t> rows, Buffer& target) {
  const uint32_t* from = source.As<uint32_t>().data();
  const size_t start = target.As<uint32_t>().back();
  auto* to = target.Extend<uint32_t>(rows.size());
  size_t end = start;
  for (size_t i = 0; i < rows.size(); ++i) {
    end += from[rows[i] + 1] - from[rows[i]];
    to[i] = end;
  }
  return CheckedOffset(end) - start;
}

// Most strings are short, and a copy of a fixed size needs no call. It spills into the padding.
void GatherStrings(const uint8_t* from, const uint32_t* starts, std::span<const uint32_t> rows,
                   uint8_t* to) {
  constexpr size_t kShort = 32;
  static_assert(kShort <= Buffer::kPadding);
  for (const uint32_t row : rows) {
    const size_t size = starts[row + 1] - starts[row];
    if (size <= kShort) {
      std::memcpy(to, from + starts[row], kShort);
    } else {
      std::memcpy(to, from + starts[row], size);
    }
    to += size;
  }
}

int64_t IntegerAt(const Buffer& values, size_t width, size_t row) {
  switch (width) {
    case 1:
      return values.As<int8_t>()[row];
    case 2:
      return values.As<int16_t>()[row];
    case 4:
      return values.As<int32_t>()[row];
    default:
      return values.As<int64_t>()[row];
  }
}

}  // namespace

size_t ValueWidth(const DataType& type) {
  switch (type.id()) {
    case TypeId::kVoid:
    case TypeId::kBoolean:
    case TypeId::kByte:
      return 1;
    case TypeId::kShort:
      return 2;
    case TypeId::kInteger:
    case TypeId::kFloat:
    case TypeId::kDate:
    case TypeId::kYearMonthInterval:
      return 4;
    case TypeId::kLong:
    case TypeId::kDouble:
    case TypeId::kTimestamp:
    case TypeId::kTimestampNtz:
    case TypeId::kDayTimeInterval:
      return 8;
    case TypeId::kDecimal:
      return type.precision() <= 18 ? 8 : 16;
    default:
      return 0;
  }
}

bool HasOffsets(const DataType& type) {
  return type.id() == TypeId::kString || type.id() == TypeId::kBinary ||
         type.id() == TypeId::kArray || type.id() == TypeId::kMap;
}

uint32_t CheckedOffset(size_t position) {
  if (position > std::numeric_limits<int32_t>::max()) {
    Fail("EXCEED_LIMIT_LENGTH", "One column of a batch of rows holds more than 2 GiB.");
  }
  return position;
}

Column::Column(DataType column_type) : type(std::move(column_type)) {
  if (HasOffsets(type)) offsets.AppendValue<uint32_t>(0);
  for (const Field& field : type.fields()) {
    children.emplace_back(field.type);
  }
}

Column Column::Repeat(const DataType& type, const Value& value, size_t count) {
  Column one(type);
  one.Append(value);
  Column column(type);
  column.AppendRows(one, std::vector<uint32_t>(count, 0));
  return column;
}

size_t Column::CountNulls() const {
  // The product has the sum of eight flags in its highest byte.
  const size_t whole = nulls.size() / 8 * 8;
  size_t count = std::ranges::count(nulls.bytes().subspan(whole), 1);
  for (size_t i = 0; i < whole; i += 8) {
    uint64_t flags = 0;
    std::memcpy(&flags, nulls.data() + i, sizeof(flags));
    count += flags * 0x0101'0101'0101'0101 >> 56;
  }
  return count;
}

Value Column::ValueAt(size_t row) const {
  if (IsNull(row)) return {};
  const size_t width = ValueWidth(type);
  switch (type.id()) {
    case TypeId::kString:
    case TypeId::kBinary:
      return std::string(StringAt(row));
    case TypeId::kFloat:
      return double{values.As<float>()[row]};
    case TypeId::kDouble:
      return values.As<double>()[row];
    case TypeId::kDecimal:
      return width == 16 ? values.As<Int128>()[row] : Int128{values.As<int64_t>()[row]};
    default:
      return IntegerAt(values, width, row);
  }
}

void Column::Append(const Value& value) {
  if (bayou::IsNull(value)) return AppendNulls(1);

  // Little-endian: an integer's first bytes are its narrower forms.
  const size_t width = ValueWidth(type);
  if (const auto* text = std::get_if<std::string>(&value)) {
    values.Append(AsBytes(*text));
    offsets.AppendValue(CheckedOffset(values.size()));
  } else if (const auto* integer = std::get_if<int64_t>(&value)) {
    const Int128 wide = *integer;
    std::memcpy(values.Extend(width), &wide, width);
  } else if (const auto* unscaled = std::get_if<Int128>(&value)) {
    std::memcpy(values.Extend(width), unscaled, width);
  } else if (type.id() == TypeId::kFloat) {
    values.AppendValue(static_cast<float>(std::get<double>(value)));
  } else {
    values.AppendValue(std::get<double>(value));
  }
  AppendNullFlags(nullptr, 1);
}

void Column::AppendNulls(size_t count) {
  if (HasOffsets(type)) {
    const uint32_t end = offsets.As<uint32_t>().back();
    std::fill_n(offsets.Extend<uint32_t>(count), count, end);
  } else {
    const size_t bytes = count * ValueWidth(type);
    std::memset(values.Extend(bytes), 0, bytes);
    for (Column& child : children) {
      child.AppendNulls(count);
    }
  }
  if (nulls.empty()) std::memset(nulls.Extend(size), 0, size);
  std::memset(nulls.Extend(count), 1, count);
  size += count;
}

void Column::AppendNullFlags(const uint8_t* flags, size_t count) {
  if (flags != nullptr && count > 0 && std::memchr(flags, 1, count) != nullptr) {
    if (nulls.empty()) std::memset(nulls.Extend(size), 0, size);
    nulls.Append({flags, count});
  } else if (!nulls.empty()) {
    std::memset(nulls.Extend(count), 0, count);
  }
  size += count;
}

void Column::AppendRange(const Column& source, size_t first, size_t count) {
  size_t inner_first = first;
  size_t inner_count = count;
  if (HasOffsets(type)) {
    const auto from = source.offsets.As<uint32_t>().subspan(first, count + 1);
    inner_first = from.front();
    inner_count = from.back() - from.front();
    const uint32_t shift = CheckedOffset(offsets.As<uint32_t>().back() + inner_count) - from.back();
    auto* to = offsets.Extend<uint32_t>(count);
    for (size_t i = 0; i < count; ++i) {
      to[i] = from[i + 1] + shift;
    }
  }

  if (!type.is_nested()) {
    const size_t width = std::max<size_t>(ValueWidth(type), 1);
    values.Append(source.values.bytes().subspan(inner_first * width, inner_count * width));
  }
  for (size_t i = 0; i < children.size(); ++i) {
    children[i].AppendRange(source.children[i], inner_first, inner_count);
  }
  AppendNullFlags(source.nulls.empty() ? nullptr : source.nulls.data() + first, count);
}

void Column::AppendRows(const Column& source, std::span<const uint32_t> rows) {
  const uint32_t* starts = source.offsets.As<uint32_t>().data();
  if (const size_t width = ValueWidth(type)) {
    Gather(source.values, width, rows, values);
  } else if (!type.is_nested()) {
    const size_t bytes = GatherOffsets(source.offsets, rows, offsets);
    if (bytes > 0) GatherStrings(source.values.data(), starts, rows, values.Extend(bytes));
  } else {
    std::vector<uint32_t> elements;
    if (HasOffsets(type)) {
      elements.reserve(GatherOffsets(source.offsets, rows, offsets));
      for (const uint32_t row : rows) {
        for (uint32_t element = starts[row]; element < starts[row + 1]; ++element) {
          elements.push_back(element);
        }
      }
    }
    for (size_t i = 0; i < children.size(); ++i) {
      children[i].AppendRows(source.children[i], HasOffsets(type) ? elements : rows);
    }
  }

  Buffer flags;
  if (!source.nulls.empty()) Gather(source.nulls, 1, rows, flags);
  AppendNullFlags(flags.data(), rows.size());
}

void Column::Clear() {
  size = 0;
  nulls.Clear();
  values.Clear();
  if (HasOffsets(type)) offsets.Resize(sizeof(uint32_t));
  for (Column& child : children) {
    child.Clear();
  }
}

size_t Column::ByteSize() const {
  size_t bytes = nulls.size() + values.size() + offsets.size();
  for (const Column& child : children) {
    bytes += child.ByteSize();
  }
  return bytes;
}

bool Identical(const Column& left, size_t left_row, const Column& right, size_t right_row) {
  if (left.IsNull(left_row) || right.IsNull(right_row)) {
    return left.IsNull(left_row) == right.IsNull(right_row);
  }
  if (const size_t width = ValueWidth(left.type)) {
    return std::memcmp(left.values.data() + left_row * width,
                       right.values.data() + right_row * width, width) == 0;
  }
  if (!left.type.is_nested()) return left.StringAt(left_row) == right.StringAt(right_row);

  size_t count = 1;
  if (HasOffsets(left.type)) {
    const auto left_range = left.offsets.As<uint32_t>().subspan(left_row, 2);
    const auto right_range = right.offsets.As<uint32_t>().subspan(right_row, 2);
    count = left_range[1] - left_range[0];
    if (count != right_range[1] - right_range[0]) return false;
    left_row = left_range[0];
    right_row = right_range[0];
  }
  for (size_t child = 0; child < left.children.size(); ++child) {
    for (size_t i = 0; i < count; ++i) {
      if (!Identical(left.children[child], left_row + i, right.children[child], right_row + i)) {
        return false;
      }
    }
  }
  return true;
}

Batch::Batch(const Schema& schema) {
  for (const Field& field : schema) {
    columns.emplace_back(field.type);
  }
}

void Batch::AppendRange(const Batch& source, size_t first, size_t count) {
  for (size_t i = 0; i < columns.size(); ++i) {
    columns[i].AppendRange(source.columns[i], first, count);
  }
  size += count;
}

void Batch::AppendRows(const Batch& source, std::span<const uint32_t> rows) {
  for (size_t i = 0; i < columns.size(); ++i) {
    columns[i].AppendRows(source.columns[i], rows);
  }
  size += rows.size();
}

Batch Batch::EmptyCopy() const {
  Batch copy;
  for (const Column& column : columns) {
    copy.columns.emplace_back(column.type);
  }
  return copy;
}

void Batch::Clear() {
  size = 0;
  for (Column& column : columns) {
    column.Clear();
  }
}

size_t Batch::ByteSize() const {
  size_t bytes = 0;
  for (const Column& column : columns) {
    bytes += column.ByteSize();
  }
  return bytes;
}

}  // namespace bayou
