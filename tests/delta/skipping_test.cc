#include "base/skipping.h"

#include <cmath>
#include <random>

#include "delta/file_filter.h"
#include "delta/type_widening.h"
#include "table_fixture.h"

namespace bayou::delta {
namespace {

using Kind = Predicate::Kind;

class SkippingTest : public TableFixture {
 protected:
  void Define(const DataType& type) {
    Transaction transaction = Begin();
    transaction.Define({.schema = {{"x", type}, {"p", type}}, .partition_columns = {"p"}});
    definition = transaction.definition();
  }

  bool Keeps(const DataFile& file, const Predicate& predicate) {
    return FileFilter(*definition, predicate, zone).MayMatch(file.partition_values, file.stats);
  }

  bool Keeps(const std::string& min, const std::string& max, Kind kind, Value value) {
    const std::string stats =
        Format(R"({{"minValues":{{"x":{}}},"maxValues":{{"x":{}}}}})", min, max);
    return Keeps({.stats = stats}, Compare(kind, "x", std::move(value)));
  }

  DataFile FileOf(const Value& min, const Value& max) {
    return MakeDataFile(*definition, "f", 1, {&min, 1}, {2, {{{"x"}, min, max, 0}}});
  }

  // For every pair of `sorted`, a file that holds just the two is kept if either matches.
  void ExpectNoWrongSkip(const DataType& type, const std::vector<Value>& sorted) {
    Define(type);
    for (size_t low = 0; low < sorted.size(); ++low) {
      for (size_t high = low; high < sorted.size(); ++high) {
        const DataFile file = FileOf(sorted[low], sorted[high]);
        EXPECT_TRUE(bayou::Compare(PartitionOf(*definition, file, zone)[0], sorted[low]) == 0);
        for (const Value& value : sorted) {
          ExpectKeptIfMatching(file, sorted[low], value);
          ExpectKeptIfMatching(file, sorted[high], value);
        }
      }
    }
  }

  void ExpectKeptIfMatching(const DataFile& file, const Value& held, const Value& value) {
    for (const Kind kind : {Kind::kIn, Kind::kNotEqual, Kind::kLess, Kind::kLessOrEqual,
                            Kind::kGreater, Kind::kGreaterOrEqual}) {
      const Predicate predicate = Compare(kind, "x", value);
      if (MayMatch(predicate, [&](auto&) { return ColumnRange::Constant(held); })) {
        EXPECT_TRUE(Keeps(file, predicate)) << file.stats << " " << static_cast<int>(kind);
      }
    }
  }

  std::optional<Definition> definition;
};

TEST_F(SkippingTest, OurStatisticsNeverHideARow) {
  const std::string stem(31, 'a');
  const Int128 wide = PowerOfTen(37);
  ExpectNoWrongSkip(TypeId::kLong, {INT64_MIN, int64_t{0}, INT64_MAX - 1, INT64_MAX});
  ExpectNoWrongSkip(TypeId::kDouble, {-INFINITY, -1e300, 0.0, 0.1, 1e22, INFINITY, NAN});
  ExpectNoWrongSkip(TypeId::kFloat, {double{-3.4F}, double{0.1F}, double{16777216.0F}});
  ExpectNoWrongSkip(DataType::Decimal(38, 9), {-wide, Int128{-1}, Int128{7}, wide, wide + 1});
  ExpectNoWrongSkip(TypeId::kDate, {int64_t{-800000}, int64_t{-1}, int64_t{3000000}});
  ExpectNoWrongSkip(TypeId::kTimestamp, {int64_t{-1001}, int64_t{-1}, int64_t{1}, int64_t{1999}});
  ExpectNoWrongSkip(TypeId::kString, {"\"\\\n", stem, stem + "é~~", stem + "é\x7F!", stem + "é😀😀",
                                      stem + "é\U0010FFFF!"});
}

TEST_F(SkippingTest, StatisticsFollowDeltasForm) {
  Define(TypeId::kString);
  const std::string text(40, 'b');
  EXPECT_EQ(FileOf(text, text).stats,
            Format(R"({{"numRecords":2,"minValues":{{"x":"{0}"}},"maxValues":{{"x":"{0}{1}"}},)"
                   R"("nullCount":{{"x":0}}}})",
                   text.substr(0, 32), '\x7F'));

  Define(TypeId::kDouble);
  EXPECT_EQ(FileOf(1.0, NAN).stats,
            R"({"numRecords":2,"minValues":{"x":1.0},"maxValues":{},"nullCount":{"x":0}})");
}

TEST_F(SkippingTest, FilesOutsideTheRangeAreSkipped) {
  Create();
  Append(File("a", 0));
  Append(File("b", 10));
  const SnapshotPtr latest = Append(File("c", 20));
  const auto select = [&](const Predicate& p) { return PathsOf(latest->Files(p, zone, workers)); };

  EXPECT_EQ(select(IdIs(10)), Names{"b"});
  EXPECT_EQ(select(Compare(Kind::kGreater, "id", int64_t{19})), Names{"c"});
  EXPECT_EQ(select({Kind::kIn, {"id"}, {int64_t{-4}, int64_t{9}, int64_t{29}}}), (Names{"a", "c"}));
  EXPECT_EQ(select({Kind::kIsNull, {"id"}}), Names{});
}

TEST_F(SkippingTest, OtherWritersHabitsHideNoRow) {
  Define(TypeId::kString);
  EXPECT_TRUE(Keeps("\"abc\"", "\"abc\"", Kind::kIn, "abcdef"));
  EXPECT_FALSE(Keeps("\"abc\"", "\"abc\"", Kind::kIn, "abd"));

  Define(TypeId::kDouble);
  EXPECT_TRUE(Keeps("1.0", "2.0", Kind::kGreater, 5.0));
  EXPECT_TRUE(Keeps("\"NaN\"", "\"NaN\"", Kind::kLess, 5.0));
  EXPECT_FALSE(Keeps("1.0", "2.0", Kind::kLess, 1.0));

  Define(DataType::Decimal(38, 0));
  EXPECT_TRUE(Keeps("1e30", "1e30", Kind::kIn, PowerOfTen(30) + 12345));
  EXPECT_FALSE(Keeps("1e30", "1e30", Kind::kIn, PowerOfTen(29)));

  Define(TypeId::kTimestamp);
  const std::string time = "\"1980-01-01T02:00:00.001+02:00\"";
  EXPECT_TRUE(Keeps(time, time, Kind::kIn, int64_t{315532800001999}));
  EXPECT_FALSE(Keeps(time, time, Kind::kIn, int64_t{315532800002000}));
}

TEST_F(SkippingTest, DamagedStatisticsSayNothing) {
  Define(TypeId::kLong);
  for (const char* stats : {"", "null", "{\"minValues\":{\"x\":9", "{\"minValues\":{\"x\":[9]}}"}) {
    EXPECT_TRUE(Keeps({.stats = stats}, Compare(Kind::kIn, "x", int64_t{1}))) << stats;
  }
}

TEST_F(SkippingTest, AFloatThatBecameADoubleKeepsItsRow) {
  Create({.schema = {{"x", TypeId::kFloat}}, .properties = {{"delta.enableTypeWidening", "true"}}});
  definition = Alter([](TableSpec& spec) { spec.schema[0].type = TypeId::kDouble; })->definition();
  EXPECT_TRUE(Keeps("0.7", "0.7", Kind::kIn, double{0.7F}));
}

TEST_F(SkippingTest, PartitionsAreNamedAsSparkNamesThem) {
  Define(TypeId::kString);
  const auto folder_of = [&](const Value& value) {
    return PartitionFolder(*definition, {&value, 1});
  };
  EXPECT_EQ(folder_of("a/b c:é%"), "p=a%2Fb c%3Aé%25/");
  EXPECT_EQ(folder_of(""), "p=__HIVE_DEFAULT_PARTITION__/");
  EXPECT_EQ(folder_of(std::string(300, 'x')).size(), 3);

  EXPECT_TRUE(Keeps(FileOf("", ""), {Kind::kIsNull, {"p"}}));
  EXPECT_FALSE(Keeps(FileOf("a", "a"), Compare(Kind::kNotEqual, "p", "a")));
}

}  // namespace
}  // namespace bayou::delta
