#include "base/arrow_import.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>

#include "base/calendar.h"
#include "base/error.h"
#include "base/text.h"

namespace bayou {
namespace {

bool BitAt(const void* bits, int64_t position) {
  return ((static_cast<const uint8_t*>(bits)[position / 8] >> (position % 8)) & 1) != 0;
}

template <typename T>
T Load(const void* buffer, int64_t position) {
  T value;
  std::memcpy(&value, static_cast<const uint8_t*>(buffer) + position * sizeof(T), sizeof(T));
  return value;
}

// The bytes of one row of a string view array.
Bytes ViewAt(const ArrowArray& array, int64_t position) {
  constexpr size_t kInlineBytes = 12;
  const auto* view = static_cast<const uint8_t*>(array.buffers[1]) + position * 16;
  const size_t length = Load<uint32_t>(view, 0);
  if (length <= kInlineBytes) return {view + 4, length};
  const auto* data = static_cast<const uint8_t*>(array.buffers[2 + Load<int32_t>(view, 2)]);
  return {data + Load<int32_t>(view, 3), length};
}

void AppendString(Bytes bytes, Column& out) {
  out.values.Append(bytes);
  out.offsets.AppendValue(CheckedOffset(out.values.size()));
}

}  // namespace

ArrowImporter::ArrowImporter(const ArrowSchema& schema) {
  field_.name = schema.name != nullptr ? schema.name : "";
  field_.nullable = (schema.flags & ARROW_FLAG_NULLABLE) != 0;
  const std::string format = schema.format;
  if (!ParsePlain(format) && !ParseTemporal(format) && !ParseSized(format) &&
      !ParseNested(schema)) {
    Fail("UNSUPPORTED_ARROWTYPE", "Column {} has the Arrow format '{}', which has no Spark type.",
         SpellName(field_.name), format);
  }
  if (schema.dictionary != nullptr) {
    layout_ = Layout::kDictionary;
    field_.type = children_.emplace_back(*schema.dictionary).field_.type;
    field_.nullable = true;
  }
}

bool ArrowImporter::ParsePlain(const std::string& format) {
  struct Plain {
    std::string_view format;
    TypeId type;
    Layout layout;
    size_t width;
  };
  static constexpr std::array<Plain, 18> kPlain = {{
      {"n", TypeId::kVoid, Layout::kNull, 0},
      {"b", TypeId::kBoolean, Layout::kBits, 0},
      {"c", TypeId::kByte, Layout::kNumbers, 1},
      {"C", TypeId::kShort, Layout::kNumbers, 1},
      {"s", TypeId::kShort, Layout::kNumbers, 2},
      {"S", TypeId::kInteger, Layout::kNumbers, 2},
      {"i", TypeId::kInteger, Layout::kNumbers, 4},
      {"I", TypeId::kLong, Layout::kNumbers, 4},
      {"l", TypeId::kLong, Layout::kNumbers, 8},
      {"L", TypeId::kDecimal, Layout::kNumbers, 8},
      {"f", TypeId::kFloat, Layout::kNumbers, 4},
      {"g", TypeId::kDouble, Layout::kNumbers, 8},
      {"u", TypeId::kString, Layout::kStrings, 4},
      {"U", TypeId::kString, Layout::kStrings, 8},
      {"vu", TypeId::kString, Layout::kStringViews, 0},
      {"z", TypeId::kBinary, Layout::kStrings, 4},
      {"Z", TypeId::kBinary, Layout::kStrings, 8},
      {"vz", TypeId::kBinary, Layout::kStringViews, 0},
  }};
  const auto* found = std::ranges::find(kPlain, format, &Plain::format);
  if (found == kPlain.end()) return false;

  field_.type = found->type == TypeId::kDecimal ? DataType::Decimal(20, 0) : found->type;
  layout_ = found->layout;
  width_ = found->width;
  unsigned_ = format == "C" || format == "S" || format == "I" || format == "L";
  return true;
}

bool ArrowImporter::ParseTemporal(const std::string& format) {
  if (format == "tdD" || format == "tiM") {
    field_.type = format == "tdD" ? TypeId::kDate : TypeId::kYearMonthInterval;
    width_ = 4;
  } else if (format == "tdm") {
    field_.type = TypeId::kDate;
    width_ = 8;
    divisor_ = kMillisPerDay;
  } else if (format.size() >= 3 && (format.starts_with("ts") || format.starts_with("tD"))) {
    const TypeId timestamp = format.size() > 4 ? TypeId::kTimestamp : TypeId::kTimestampNtz;
    field_.type = format[1] == 'D' ? TypeId::kDayTimeInterval : timestamp;
    width_ = 8;
    if (format[2] == 's') multiplier_ = kMicrosPerSecond;
    if (format[2] == 'm') multiplier_ = 1000;
    if (format[2] == 'n') divisor_ = 1000;
  }
  return width_ != 0;
}

bool ArrowImporter::ParseSized(const std::string& format) {
  if (format.starts_with("w:")) {
    field_.type = TypeId::kBinary;
    layout_ = Layout::kFixedBinary;
    width_ = std::stoul(format.substr(2));
    return true;
  }
  int precision = 0;
  int scale = 0;
  int bits = 128;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the ranges are checked below.
  if (std::sscanf(format.c_str(), "d:%d,%d,%d", &precision, &scale, &bits) < 2) return false;
  field_.type = DataType::Decimal(precision, scale);
  width_ = bits / 8;
  return true;
}

bool ArrowImporter::ParseNested(const ArrowSchema& schema) {
  const std::string format = schema.format;
  const bool fixed = format.starts_with("+w:");
  if (format != "+s" && format != "+l" && format != "+L" && format != "+m" && !fixed) return false;

  Schema fields;
  for (int64_t i = 0; i < schema.n_children; ++i) {
    fields.push_back(children_.emplace_back(*schema.children[i]).field_);
  }
  if (format == "+s") {
    layout_ = Layout::kStruct;
    field_.type = DataType::Struct(fields);
    return true;
  }

  layout_ = fixed ? Layout::kFixedList : Layout::kList;
  width_ = format == "+L" ? 8 : 4;
  if (fixed) width_ = std::stoul(format.substr(3));
  const DataType& element = fields.at(0).type;
  field_.type = format == "+m" ? DataType::Map(element.key(), element.value())
                               : DataType::Array(element, fields[0].nullable);
  return true;
}

int64_t ArrowImporter::IntegerAt(const void* buffer, int64_t position) const {
  switch (width_) {
    case 1:
      return unsigned_ ? Load<uint8_t>(buffer, position) : Load<int8_t>(buffer, position);
    case 2:
      return unsigned_ ? Load<uint16_t>(buffer, position) : Load<int16_t>(buffer, position);
    case 4:
      if (unsigned_) return Load<uint32_t>(buffer, position);
      return Load<int32_t>(buffer, position);
    default:
      return Load<int64_t>(buffer, position);
  }
}

void ArrowImporter::Append(const ArrowArray& array, int64_t first, size_t count,
                           Column& out) const {
  if (count == 0) return;
  if (layout_ == Layout::kNull) return out.AppendNulls(count);

  const int64_t start = array.offset + first;
  if (array.null_count == 0 || array.buffers[0] == nullptr) {
    return AppendValues(array, start, count, {}, out);
  }
  std::vector<uint8_t> nulls(count);
  for (size_t i = 0; i < count; ++i) {
    nulls[i] = BitAt(array.buffers[0], start + static_cast<int64_t>(i)) ? 0 : 1;
  }
  if (layout_ == Layout::kNumbers || layout_ == Layout::kBits) {
    return AppendValues(array, start, count, nulls, out);
  }

  // Arrow lets anything lie under a NULL, so those rows are passed over.
  for (size_t i = 0; i < count;) {
    const size_t end = std::find(nulls.begin() + i, nulls.end(), nulls[i] ^ 1) - nulls.begin();
    if (nulls[i] != 0) {
      out.AppendNulls(end - i);
    } else {
      AppendValues(array, start + i, end - i, {}, out);
    }
    i = end;
  }
}

void ArrowImporter::AppendValues(const ArrowArray& array, int64_t start, size_t count, Bytes nulls,
                                 Column& out) const {
  const int64_t end = start + static_cast<int64_t>(count);
  switch (layout_) {
    case Layout::kNull:
    case Layout::kDictionary:
      return AppendLookups(array, start, count, out);
    case Layout::kBits:
      for (int64_t row = start; row < end; ++row) {
        out.values.AppendValue<uint8_t>(BitAt(array.buffers[1], row) ? 1 : 0);
      }
      break;
    case Layout::kNumbers:
      AppendNumbers(array, start, count, nulls, out);
      break;
    case Layout::kStringViews:
      for (int64_t row = start; row < end; ++row) {
        AppendString(ViewAt(array, row), out);
      }
      break;
    case Layout::kFixedBinary:
      for (int64_t row = start; row < end; ++row) {
        AppendString({static_cast<const uint8_t*>(array.buffers[1]) + row * width_, width_}, out);
      }
      break;
    case Layout::kStrings:
    case Layout::kList:
    case Layout::kFixedList:
      AppendRanges(array, start, count, out);
      break;
    case Layout::kStruct:
      for (size_t i = 0; i < children_.size(); ++i) {
        children_[i].Append(*array.children[i], start, count, out.children[i]);
      }
      break;
  }
  out.AppendNullFlags(nulls.data(), count);
}

void ArrowImporter::AppendNumbers(const ArrowArray& array, int64_t start, size_t count, Bytes nulls,
                                  Column& out) const {
  const size_t width = ValueWidth(field_.type);
  const auto* from = static_cast<const uint8_t*>(array.buffers[1]) + start * width_;
  uint8_t* to = out.values.Extend(count * width);
  const bool rescaled = multiplier_ != 1 || divisor_ != 1;
  if (width == width_ && !rescaled) {
    std::memcpy(to, from, count * width);
    return;
  }
  if (width_ == sizeof(Int128)) {
    for (size_t i = 0; i < count; ++i) {
      std::memcpy(to + i * sizeof(int64_t), from + i * sizeof(Int128), sizeof(int64_t));
    }
    return;
  }

  const bool is_date = field_.type == TypeId::kDate;
  for (size_t i = 0; i < count; ++i) {
    Int128 value = 0;
    if (width_ > sizeof(Int128) || unsigned_) {
      std::memcpy(&value, from + i * width_, std::min(width_, sizeof(value)));
    } else if (nulls.empty() || nulls[i] == 0) {
      value = Int128{FloorDivide(IntegerAt(from, i), divisor_)} * multiplier_;
    }
    const int64_t kept = is_date ? static_cast<int32_t>(value) : static_cast<int64_t>(value);
    if (rescaled && value != kept) {
      Fail("DATETIME_OVERFLOW", "A value of column {} is out of range.", SpellName(field_.name));
    }
    std::memcpy(to + i * width, &value, width);
  }
}

void ArrowImporter::AppendRanges(const ArrowArray& array, int64_t start, size_t count,
                                 Column& out) const {
  const auto offset_at = [&](int64_t row) -> int64_t {
    if (layout_ == Layout::kFixedList) return row * static_cast<int64_t>(width_);
    return width_ == 4 ? Load<int32_t>(array.buffers[1], row)
                       : Load<int64_t>(array.buffers[1], row);
  };
  const int64_t first = offset_at(start);
  const size_t length = offset_at(start + count) - first;
  const int64_t shift = out.offsets.As<uint32_t>().back() - first;
  CheckedOffset(first + shift + length);
  auto* offsets = out.offsets.Extend<uint32_t>(count);
  for (size_t i = 0; i < count; ++i) {
    offsets[i] = offset_at(start + i + 1) + shift;
  }

  if (layout_ == Layout::kStrings) {
    out.values.Append({static_cast<const uint8_t*>(array.buffers[2]) + first, length});
  } else {
    AppendElements(*array.children[0], first, length, out);
  }
}

void ArrowImporter::AppendElements(const ArrowArray& array, int64_t first, size_t count,
                                   Column& out) const {
  if (field_.type.id() == TypeId::kArray) {
    return children_[0].Append(array, first, count, out.children[0]);
  }
  for (size_t i = 0; i < out.children.size(); ++i) {
    const ArrowImporter& part = children_[0].children_[i];
    part.Append(*array.children[i], array.offset + first, count, out.children[i]);
  }
}

void ArrowImporter::AppendLookups(const ArrowArray& array, int64_t start, size_t count,
                                  Column& out) const {
  for (size_t i = 0; i < count; ++i) {
    const int64_t index = IntegerAt(array.buffers[1], start + i);
    if (index < 0 || index >= array.dictionary->length) {
      Fail("INVALID_ARROW_DATA", "Column {} has an index outside its dictionary.",
           SpellName(field_.name));
    }
    children_[0].Append(*array.dictionary, index, 1, out);
  }
}

}  // namespace bayou
