#include "parquet/model.h"

#include <algorithm>
#include <limits>

#include <gtest/gtest.h>

#include "parquet/file_writer.h"
#include "parquet/memory_file.h"

namespace bayou::testing {
namespace {

// The same `key` always gives the same value.
Value ValueOf(const DataType& type, uint64_t key) {
  const uint64_t bits = (key + 1) * 0x9E3779B97F4A7C15;
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  constexpr double kSpecial[] = {0.0,       -0.0,       1.5,
                                 kInfinity, -kInfinity, std::numeric_limits<double>::quiet_NaN()};
  switch (type.id()) {
    case TypeId::kVoid:
      return {};
    case TypeId::kBoolean:
      return static_cast<int64_t>(key % 2);
    case TypeId::kFloat:
    case TypeId::kDouble:
      return key < std::size(kSpecial) ? kSpecial[key] : static_cast<int32_t>(bits >> 32) / 8.0;
    case TypeId::kDecimal:
      return static_cast<Int128>(UInt128{bits} << 64 | key) % PowerOfTen(type.precision());
    case TypeId::kString:
    case TypeId::kBinary:
      return key == 0
                 ? ""
                 : std::string(key % 7 == 0 ? 70 : key % 19, 'k') + std::to_string(bits % 99991);
    default:
      return static_cast<int64_t>(bits) >> (64 - 8 * ValueWidth(type));
  }
}

void AddStatistics(const ColumnPath& path, const Column& column, FileStatistics& out) {
  if (column.type.id() == TypeId::kStruct) {
    for (size_t i = 0; i < column.children.size(); ++i) {
      ColumnPath inner = path;
      inner.push_back(column.type.fields()[i].name);
      AddStatistics(inner, column.children[i], out);
    }
    return;
  }
  if (column.type.id() == TypeId::kVoid) return;

  ColumnStatistics statistics{.path = path, .null_count = column.CountNulls()};
  for (size_t row = 0; row < column.size && !column.type.is_nested(); ++row) {
    const Value value = column.ValueAt(row);
    if (IsNull(value)) continue;
    if (IsNull(statistics.min) || Compare(value, statistics.min) < 0) statistics.min = value;
    if (Compare(value, statistics.max) > 0) statistics.max = value;
  }
  out.columns.push_back(statistics);
}

void ExpectBounds(const ColumnStatistics& actual, const ColumnStatistics& expected) {
  const auto is_long = [](const Value& bound) {
    return std::holds_alternative<std::string>(bound) && std::get<std::string>(bound).size() > 64;
  };
  if (is_long(expected.min)) {
    EXPECT_GE(std::get<std::string>(actual.min).size(), 64);
    EXPECT_TRUE(std::get<std::string>(expected.min).starts_with(std::get<std::string>(actual.min)));
  } else {
    EXPECT_TRUE(Compare(actual.min, expected.min) == 0);
  }
  if (is_long(expected.max)) {
    EXPECT_GE(actual.max, expected.max);
    EXPECT_EQ(std::get<std::string>(actual.max).substr(0, 63),
              std::get<std::string>(expected.max).substr(0, 63));
  } else {
    EXPECT_TRUE(Compare(actual.max, expected.max) == 0);
  }
}

}  // namespace

Schema Generator::RandomFields(int depth) {
  Schema fields;
  for (size_t count = 1 + Below(depth == 0 ? 5 : 3); fields.size() < count;) {
    const bool is_void = !fields.empty() && Percent(4);
    fields.push_back({.name = "f" + std::to_string(fields.size()),
                      .type = is_void ? TypeId::kVoid : RandomType(depth),
                      .nullable = is_void || Percent(75)});
  }
  return fields;
}

DataType Generator::RandomType(int depth) {
  if (depth < 3 && Percent(30)) {
    const size_t kind = Below(10);
    if (kind < 4) return DataType::Struct(RandomFields(depth + 1));
    if (kind == 9) return TypeId::kVariant;
    const DataType element = RandomType(depth + 1);
    if (kind < 7) return DataType::Array(element, Percent(70));
    return DataType::Map(TypeId::kString, element, Percent(70));
  }
  if (Percent(20)) return TypeId::kString;
  const auto id = static_cast<TypeId>(1 + Below(static_cast<size_t>(TypeId::kDayTimeInterval)));
  return id == TypeId::kDecimal ? DataType::Decimal(2 + static_cast<int>(Below(37)), 2) : id;
}

void Generator::AppendRow(const Field& field, const Style& style, Column& column) {
  if (field.nullable && Percent(style.null_percent)) return column.AppendNulls(1);
  if (!field.type.is_nested()) return column.Append(ValueOf(field.type, Below(style.distinct)));

  const size_t elements = HasOffsets(field.type) ? Below(4) : 1;
  for (size_t i = 0; i < column.children.size(); ++i) {
    for (size_t element = 0; element < elements; ++element) {
      AppendRow(field.type.fields()[i], style, column.children[i]);
    }
  }
  if (HasOffsets(field.type)) column.offsets.AppendValue<uint32_t>(column.children[0].size);
  column.AppendNullFlags(nullptr, 1);
}

Column Generator::RandomColumn(const Field& field, size_t rows) {
  constexpr size_t kNullPercents[] = {0, 0, 0, 2, 30, 95, 100};
  constexpr uint64_t kDistinct[] = {1, 3, 8, 100, 1'000'000};
  Column column(field.type);
  Style style{};
  for (size_t row = 0; row < rows; ++row) {
    if (row == 0 || Below(rows) == 0) style = {kNullPercents[Below(7)], kDistinct[Below(5)]};
    AppendRow(field, style, column);
  }
  return column;
}

Batch Generator::RandomBatch(const Schema& schema, size_t rows) {
  std::vector<Column> columns;
  for (const Field& field : schema) {
    columns.push_back(RandomColumn(field, rows));
  }
  return BatchOf(std::move(columns));
}

parquet::WriteOptions Generator::RandomOptions() {
  using parquet::Codec;
  constexpr Codec kCodecs[] = {Codec::kUncompressed, Codec::kSnappy,   Codec::kSnappy,
                               Codec::kSnappy,       Codec::kGzip,     Codec::kZstd,
                               Codec::kLz4Raw,       Codec::kHadoopLz4};
  return {.codec = kCodecs[Below(std::size(kCodecs))],
          .page_bytes = size_t{100} << Below(12),
          .page_rows = size_t{13} << Below(12),
          .dictionary_bytes = Percent(20) ? 0 : size_t{64} << Below(12)};
}

std::vector<uint32_t> Generator::RandomRows(size_t count) {
  constexpr size_t kPercents[] = {0, 1, 10, 50, 97, 100};
  const size_t percent = kPercents[Below(6)];
  const size_t first = Percent(50) ? 0 : Below(count);
  const size_t end = Percent(50) ? count : first + 1 + Below(count - first);
  const size_t single = Percent(70) ? Below(count) : count;
  std::vector<uint32_t> rows;
  for (size_t row = 0; row < count; ++row) {
    if (row == single || (row >= first && row < end && Percent(percent))) rows.push_back(row);
  }
  return rows;
}

WrittenFile WriteFile(const Schema& schema, const Batch& rows, const parquet::WriteOptions& options,
                      size_t row_group_size) {
  WrittenFile written;
  MemoryOutput output(written.bytes);
  parquet::FileWriter writer(output, schema);
  parquet::RowGroupEncoder encoder(schema, options);
  for (size_t done = 0; done < rows.size;) {
    Batch batch(schema);
    batch.AppendRange(
        rows, done,
        std::min({rows.size - done, row_group_size - encoder.row_count(), size_t{777}}));
    encoder.Append(batch);
    done += batch.size;
    if (encoder.row_count() == row_group_size) writer.Append(encoder.Finish());
  }
  writer.Append(encoder.Finish());
  written.statistics = writer.Finish();
  return written;
}

Column ColumnOf(const DataType& type, const std::vector<Value>& values) {
  Column column(type);
  for (const Value& value : values) {
    column.Append(value);
  }
  return column;
}

Batch BatchOf(std::vector<Column> columns) {
  Batch batch;
  batch.size = columns.front().size;
  batch.columns = std::move(columns);
  return batch;
}

void ExpectSameRows(const Batch& actual, const Batch& expected) {
  ASSERT_EQ(actual.size, expected.size);
  ASSERT_EQ(actual.columns.size(), expected.columns.size());
  for (size_t i = 0; i < expected.columns.size(); ++i) {
    ASSERT_EQ(actual.columns[i].size, expected.size);
    for (size_t row = 0; row < expected.size; ++row) {
      ASSERT_TRUE(Identical(actual.columns[i], row, expected.columns[i], row))
          << "row " << row << " of column " << i << ", " << expected.columns[i].type.ToString();
    }
  }
}

void ExpectExactStatistics(const FileStatistics& actual, const Schema& schema, const Batch& rows) {
  FileStatistics expected;
  for (size_t i = 0; i < schema.size(); ++i) {
    AddStatistics({schema[i].name}, rows.columns[i], expected);
  }
  EXPECT_EQ(actual.row_count, rows.size);
  ASSERT_EQ(actual.columns.size(), expected.columns.size());
  for (size_t i = 0; i < expected.columns.size(); ++i) {
    SCOPED_TRACE(::testing::PrintToString(expected.columns[i].path));
    EXPECT_EQ(actual.columns[i].path, expected.columns[i].path);
    EXPECT_EQ(actual.columns[i].null_count, expected.columns[i].null_count);
    ExpectBounds(actual.columns[i], expected.columns[i]);
  }
}

}  // namespace bayou::testing
