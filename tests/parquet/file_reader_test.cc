#include "parquet/file_reader.h"

#include <cmath>

#include <gtest/gtest.h>

#include "base/calendar.h"
#include "parquet/foreign_file.h"
#include "parquet/memory_file.h"
#include "parquet/rewrite_model.h"
#include "support/error_class.h"

namespace bayou::testing {
namespace {

using parquet::Annotation;
using parquet::PhysicalType;

constexpr const char* kMismatch = "FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH";

std::string FileOf(const DataType& type, const std::vector<Value>& values) {
  return WriteFile({{"x", type}}, BatchOf({ColumnOf(type, values)})).bytes;
}

Value ReadAs(const DataType& type, const std::string& file) {
  return OpenBytes(file).Read({{"x", type}}, {0, 1}).columns[0].ValueAt(0);
}

std::string AsSpark2Wrote(std::string file) {
  return file.replace(file.rfind("4.0.0"), 5, "2.4.8");
}

TEST(FileReaderTest, AppliesDeltasTypeWidenings) {
  EXPECT_EQ(ReadAs(TypeId::kLong, FileOf(TypeId::kByte, {-7L})), Value(-7L));
  EXPECT_EQ(ReadAs(TypeId::kDouble, FileOf(TypeId::kInteger, {-7L})), Value(-7.0));
  EXPECT_EQ(ReadAs(TypeId::kDouble, FileOf(TypeId::kFloat, {0.1})), Value(double{0.1F}));
  EXPECT_EQ(ReadAs(TypeId::kTimestampNtz, FileOf(TypeId::kDate, {-2L})), Value(-2 * kMicrosPerDay));
  EXPECT_EQ(ReadAs(DataType::Decimal(22, 2), FileOf(TypeId::kLong, {-7L})), Value(Int128{-700}));
  EXPECT_EQ(ReadAs(DataType::Decimal(38, 30), FileOf(DataType::Decimal(5, 2), {Int128{-125}})),
            Value(-125 * PowerOfTen(28)));
}

TEST(FileReaderTest, RefusesWhatWouldLoseAValue) {
  const auto error = [](const DataType& wanted, const DataType& stored, const Value& value) {
    return ErrorClassOf([&] { ReadAs(wanted, FileOf(stored, {value})); });
  };
  EXPECT_EQ(error(TypeId::kShort, TypeId::kInteger, 32'768L), kMismatch);
  EXPECT_EQ(error(TypeId::kFloat, TypeId::kDouble, 1.0), kMismatch);
  EXPECT_EQ(error(TypeId::kLong, TypeId::kString, "1"), kMismatch);
  EXPECT_EQ(error(DataType::Decimal(9, 1), DataType::Decimal(5, 2), Int128{1}), kMismatch);
  EXPECT_EQ(error(DataType::Decimal(3, 2), DataType::Decimal(5, 2), Int128{1000}), kMismatch);
  EXPECT_EQ(error(DataType::Array(TypeId::kLong), TypeId::kLong, 1L), kMismatch);
}

TEST(FileReaderTest, ReadsOtherWritersTimestampsAndDecimals) {
  // 1 microsecond and 999 nanoseconds into the day before the epoch.
  const std::string int96 = BytesOf<int64_t>(1999) + BytesOf<int32_t>(2'440'587);
  EXPECT_EQ(ReadAs(TypeId::kTimestamp, FileOfValues({PhysicalType::kInt96}, {int96})),
            Value(1 - kMicrosPerDay));

  parquet::Storage time{PhysicalType::kInt64, Annotation::kTimestamp};
  time.unit = parquet::TimeUnit::kNanos;
  EXPECT_EQ(ReadAs(TypeId::kTimestamp, FileOfValues(time, {BytesOf(-1L)})), Value(-1L));
  time.unit = parquet::TimeUnit::kMillis;
  EXPECT_EQ(ReadAs(TypeId::kTimestamp, FileOfValues(time, {BytesOf(-1L)})), Value(-1000L));

  const parquet::Storage decimal{PhysicalType::kByteArray, Annotation::kDecimal, 0, 9, 2};
  EXPECT_EQ(ReadAs(DataType::Decimal(9, 2), FileOfValues(decimal, {"\xFE\x01"})),
            Value(Int128{-511}));
}

TEST(FileReaderTest, MovesAncientDatesOfSpark2OutOfTheJulianCalendar) {
  // The Julian 1582-10-04 was the day before the Gregorian 1582-10-15.
  const int64_t last_julian = DaysSinceEpoch({1582, 10, 14});
  const auto read = [](TypeId type, int64_t value) {
    return ReadAs(type, AsSpark2Wrote(FileOf(type, {value})));
  };
  EXPECT_EQ(read(TypeId::kDate, last_julian + 1), Value(last_julian + 1));
  EXPECT_EQ(read(TypeId::kDate, last_julian), Value(DaysSinceEpoch({1582, 10, 4})));
  EXPECT_EQ(read(TypeId::kDate, -719'164), Value(DaysSinceEpoch({1, 1, 1})));
  EXPECT_EQ(read(TypeId::kTimestamp, last_julian * kMicrosPerDay + 5),
            Value(DaysSinceEpoch({1582, 10, 4}) * kMicrosPerDay + 5));

  const std::string legacy = AsSpark2Wrote(FileOf(TypeId::kDate, {last_julian}));
  const Rewritten rewritten =
      Rewrite(OpenBytes(legacy), {.schema = {{"x", TypeId::kDate}}, .always_write = true}, {});
  EXPECT_EQ(ReadAs(TypeId::kDate, rewritten.bytes), Value(DaysSinceEpoch({1582, 10, 4})));
}

TEST(FileReaderTest, MatchesByExactNameThenIgnoringCaseOrById) {
  const Schema stored = {{.name = "a", .type = TypeId::kLong, .id = 1},
                         {.name = "A", .type = TypeId::kLong, .id = 2},
                         {.name = "b", .type = TypeId::kLong, .id = 3}};
  const Column one = ColumnOf(TypeId::kLong, {1L});
  const Column two = ColumnOf(TypeId::kLong, {2L});
  const Column three = ColumnOf(TypeId::kLong, {3L});
  const Column null = ColumnOf(TypeId::kLong, {Value()});
  const std::string file = WriteFile(stored, BatchOf({one, two, three})).bytes;
  const Schema wanted = {{.name = "A", .type = TypeId::kLong, .id = 1},
                         {.name = "B", .type = TypeId::kLong, .id = 9}};

  ExpectSameRows(OpenBytes(file).Read(wanted, {0, 1}), BatchOf({two, three}));
  ExpectSameRows(OpenBytes(file, parquet::ColumnMatching::kByFieldId).Read(wanted, {0, 1}),
                 BatchOf({one, null}));
}

TEST(FileReaderTest, AStructKeepsItsNullsWhenAllItsWantedFieldsAreMissing) {
  const Schema stored = {{"s", DataType::Struct({{"old", TypeId::kLong}})}};
  Column column(stored[0].type);
  column.children[0].Append(1L);
  column.AppendNullFlags(nullptr, 1);
  column.AppendNulls(1);

  const Batch read = OpenBytes(WriteFile(stored, BatchOf({column})).bytes)
                         .Read({{"s", DataType::Struct({{"new", TypeId::kString}})}}, {0, 2});
  EXPECT_FALSE(read.columns[0].IsNull(0));
  EXPECT_TRUE(read.columns[0].IsNull(1));
  EXPECT_EQ(read.columns[0].children[0].CountNulls(), 2);
}

TEST(FileReaderTest, BoundsNeverHideANan) {
  const Schema schema = {{"x", TypeId::kDouble}};
  const auto plain =
      OpenBytes(FileOf(TypeId::kDouble, {2.0, Value(), -1.0})).Bounds(0, schema, {"x"});
  EXPECT_EQ(plain.value().min, Value(-1.0));
  EXPECT_EQ(plain.value().max, Value(2.0));
  EXPECT_EQ(plain.value().null_count, 1);

  const auto with_nan = OpenBytes(FileOf(TypeId::kDouble, {2.0, std::nan("")}));
  EXPECT_FALSE(with_nan.Bounds(0, schema, {"x"}).has_value());
  EXPECT_TRUE(with_nan.FooterStatistics(schema).columns.empty());
}

TEST(FileReaderTest, RowsThatSpanPagesAreReadAndRewritten) {
  for (uint64_t seed = 0; seed < 150 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Generator random(seed);
    const Schema schema = random.RandomSchema();
    Batch rows = random.RandomBatch(schema, 1 + random.Below(200));
    std::string file = FileOfSplitRows(schema, rows, 1 + random.Below(40));
    ExpectSameRows(OpenBytes(file).Read(schema, {0, static_cast<int64_t>(rows.size)}), rows);
    CheckRandomRewrite(random, schema, file, rows);
  }
}

TEST(FileReaderTest, DamageIsAnErrorThatNamesTheFile) {
  int errors = 0;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    Generator random(seed);
    const Schema schema = random.RandomSchema();
    const std::string whole =
        WriteFile(schema, random.RandomBatch(schema, 50), random.RandomOptions()).bytes;
    EXPECT_EQ(ErrorClassOf([&] { OpenBytes(whole.substr(0, random.Below(whole.size()))); }),
              "FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER");

    for (int i = 0; i < 50; ++i) {
      std::string damaged = whole;
      damaged[random.Below(whole.size())] = static_cast<char>(random.Below(256));
      try {
        const parquet::FileReader reader = OpenBytes(damaged);
        reader.Read(schema, {0, reader.row_count()});
      } catch (const Error& error) {
        EXPECT_NE(error.message().find("/memory/part.parquet"), std::string::npos) << error.what();
        ++errors;
      }
    }
  }
  EXPECT_GT(errors, 500);
}

}  // namespace
}  // namespace bayou::testing
