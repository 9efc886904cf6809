#include "parquet/format/leaf_statistics.h"

#include <algorithm>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "parquet/format/bytes.h"

namespace bayou::parquet {
namespace {

constexpr size_t kMinCutLength = 64;

void Widen(LeafStatistics& statistics, Value min, Value max) {
  if (IsNull(statistics.min) || min < statistics.min) statistics.min = std::move(min);
  if (IsNull(statistics.max) || max > statistics.max) statistics.max = std::move(max);
}

template <typename T>
void AddIntegers(const Values& values, bool is_decimal, LeafStatistics& statistics) {
  T min = std::numeric_limits<T>::max();
  T max = std::numeric_limits<T>::min();
  for (size_t i = 0; i < values.count; ++i) {
    const T value = Load<T>(values.data + i * sizeof(T));
    min = std::min(min, value);
    max = std::max(max, value);
  }
  if (is_decimal) return Widen(statistics, Int128{min}, Int128{max});
  Widen(statistics, int64_t{min}, int64_t{max});
}

template <typename T>
void AddFloats(const Values& values, LeafStatistics& statistics) {
  T min = std::numeric_limits<T>::infinity();
  T max = -min;
  int64_t nan_count = 0;
  for (size_t i = 0; i < values.count; ++i) {
    const T value = Load<T>(values.data + i * sizeof(T));
    min = value < min ? value : min;
    max = value > max ? value : max;
    nan_count += __builtin_isnan(value);
  }
  statistics.nan_count += nan_count;
  if (min <= max) Widen(statistics, double{min}, double{max});
}

void AddWideDecimals(const Values& values, LeafStatistics& statistics) {
  Int128 min = LoadBigEndian(values.At(0));
  Int128 max = min;
  for (size_t i = 1; i < values.count; ++i) {
    const Int128 value = LoadBigEndian(values.At(i));
    min = std::min(min, value);
    max = std::max(max, value);
  }
  Widen(statistics, min, max);
}

// Where two of these differ, their strings are in the same order.
UInt128 SortPrefix(std::string_view text) {
  const auto [first, second] = LoadPrefix(AsBytes(text));
  return UInt128{__builtin_bswap64(first)} << 64 | __builtin_bswap64(second);
}

void AddStrings(const Values& values, LeafStatistics& statistics) {
  std::string_view min = AsText(values.At(0));
  std::string_view max = min;
  UInt128 min_prefix = SortPrefix(min);
  UInt128 max_prefix = min_prefix;
  for (size_t i = 1; i < values.count; ++i) {
    const std::string_view text = AsText(values.At(i));
    const UInt128 prefix = SortPrefix(text);
    if (prefix <= min_prefix && text < min) {
      min = text;
      min_prefix = prefix;
    }
    if (prefix >= max_prefix && text > max) {
      max = text;
      max_prefix = prefix;
    }
  }
  Widen(statistics, std::string(min), std::string(max));
}

// Cuts after the first character, from kMinCutLength on, whose last byte can be raised by one
// within UTF-8. Returns whether there was one before the end.
bool Cut(std::string& text) {
  for (size_t size = kMinCutLength; size < text.size(); ++size) {
    const auto last = static_cast<uint8_t>(text[size - 1]);
    const bool next_continues = (static_cast<uint8_t>(text[size]) & 0xC0) == 0x80;
    if (!next_continues && last != 0x7F && last != 0xBF && last != 0xFF) {
      text.resize(size);
      return true;
    }
  }
  return false;
}

}  // namespace

bool MayBeCut(const Value& bound) {
  const auto* text = std::get_if<std::string>(&bound);
  return text != nullptr && text->size() >= kMinCutLength;
}

void LeafStatistics::Add(const Values& values, const Storage& storage) {
  if (values.count == 0) return;
  const bool is_decimal = storage.annotation == Annotation::kDecimal;
  switch (storage.type) {
    case PhysicalType::kBoolean:
      return AddIntegers<uint8_t>(values, false, *this);
    case PhysicalType::kInt32:
      return AddIntegers<int32_t>(values, is_decimal, *this);
    case PhysicalType::kInt64:
      return AddIntegers<int64_t>(values, is_decimal, *this);
    case PhysicalType::kFloat:
      return AddFloats<float>(values, *this);
    case PhysicalType::kDouble:
      return AddFloats<double>(values, *this);
    case PhysicalType::kByteArray:
      return AddStrings(values, *this);
    default:
      return AddWideDecimals(values, *this);
  }
}

void LeafStatistics::AddLevels(const Entries& entries) {
  definition_counts.resize(entries.max_definition + 1);
  definition_counts.back() += static_cast<int64_t>(entries.values.count);
  for (uint8_t level = 0; entries.definition != nullptr && level < entries.max_definition;
       ++level) {
    definition_counts[level] +=
        static_cast<int64_t>(CountLevel(entries.definition, entries.count, level));
  }
}

void LeafStatistics::Merge(const LeafStatistics& other) {
  if (!IsNull(other.min)) Widen(*this, other.min, other.max);
  is_cut |= other.is_cut;
  null_count += other.null_count;
  nan_count += other.nan_count;
  definition_counts.resize(std::max(definition_counts.size(), other.definition_counts.size()));
  for (size_t level = 0; level < other.definition_counts.size(); ++level) {
    definition_counts[level] += other.definition_counts[level];
  }
}

void LeafStatistics::CutBounds() {
  if (!std::holds_alternative<std::string>(min)) return;
  is_cut |= Cut(std::get<std::string>(min));
  if (auto& text = std::get<std::string>(max); Cut(text)) {
    ++text.back();
    is_cut = true;
  }
}

ColumnStatistics LeafStatistics::ToColumn(ColumnPath path) const {
  ColumnStatistics column{std::move(path), min, max, null_count};
  if (nan_count > 0) column.max = std::numeric_limits<double>::quiet_NaN();
  if (IsNull(min)) column.min = column.max;
  return column;
}

}  // namespace bayou::parquet
