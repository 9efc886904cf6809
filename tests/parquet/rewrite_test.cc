#include "parquet/rewrite.h"

#include <gtest/gtest.h>

#include "parquet/memory_file.h"
#include "parquet/rewrite_model.h"
#include "support/error_class.h"

namespace bayou::testing {
namespace {

using Outcome = parquet::RewriteResult::Outcome;

parquet::Replacement Set(const parquet::RowList& rows, Column values) {
  return {std::make_shared<parquet::RowList>(rows), std::move(values)};
}

// Adds a column, drops one, or lets one hold NULLs.
void Evolve(Generator& random, Schema& schema, Batch& rows, int round) {
  const size_t position = random.Below(schema.size());
  if (random.Percent(50)) {
    schema.push_back({"added" + std::to_string(round), random.RandomSchema().front().type});
    rows.columns.push_back(Column::Repeat(schema.back().type, {}, rows.size));
  } else if (position > 0 && random.Percent(50)) {
    schema.erase(schema.begin() + static_cast<ptrdiff_t>(position));
    rows.columns.erase(rows.columns.begin() + static_cast<ptrdiff_t>(position));
  } else {
    schema[position].nullable = true;
  }
}

TEST(RewriteTest, RandomEditsMatchTheModelRoundAfterRound) {
  parquet::RewriteResult totals;
  for (uint64_t seed = 0; seed < 400 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Generator random(seed);
    Schema schema = random.RandomSchema();
    Batch rows = random.RandomBatch(schema, 1 + random.Below(random.Percent(5) ? 15'000 : 500));
    const parquet::WriteOptions options = random.RandomOptions();
    std::string file =
        WriteFile(schema, rows, options, rows.size / (1 + random.Below(3)) + 1).bytes;

    for (int round = 0; round < 4; ++round) {
      if (random.Percent(25)) Evolve(random, schema, rows, round);
      const parquet::RewriteResult result = CheckRandomRewrite(random, schema, file, rows);
      totals.chunks_copied += result.chunks_copied;
      totals.chunks_patched += result.chunks_patched;
      totals.chunks_encoded += result.chunks_encoded;
    }
  }
  EXPECT_GT(totals.chunks_copied, 500);
  EXPECT_GT(totals.chunks_patched, 500);
  EXPECT_GT(totals.chunks_encoded, 200);
}

TEST(RewriteTest, EqualValuesAreCopiedAndTheSignOfZeroIsAChange) {
  const Schema schema = {{"name", TypeId::kString}, {"x", TypeId::kDouble}};
  const Batch rows =
      BatchOf({ColumnOf(TypeId::kString, {"a", "b"}), ColumnOf(TypeId::kDouble, {1.0, 0.0})});
  const parquet::FileReader reader = OpenBytes(WriteFile(schema, rows).bytes);
  const auto set_x = [&](double x) {
    const parquet::Edits edits{.replacements = {Set({1}, ColumnOf(TypeId::kString, {"b"})),
                                                Set({1}, ColumnOf(TypeId::kDouble, {x}))}};
    return Rewrite(reader, {schema}, {edits}).result;
  };

  EXPECT_EQ(set_x(0.0).outcome, Outcome::kUnchanged);
  EXPECT_EQ(set_x(-0.0).chunks_copied, 1);
  EXPECT_EQ(set_x(-0.0).chunks_patched, 1);
  EXPECT_EQ(Rewrite(reader, {.schema = schema, .always_write = true}, {}).result.chunks_copied, 2);
}

TEST(RewriteTest, AnErasedValueIsNowhereInTheNewFile) {
  const Schema schema = {{"name", TypeId::kString}};
  const std::string secret = "zz-secret";
  for (const int distinct : {3, 1000}) {
    std::vector<Value> names;
    for (int i = 0; i < 1000; ++i) {
      names.emplace_back(i == 500 ? secret : "name " + std::to_string(i % distinct));
    }
    const std::string file = WriteFile(schema, BatchOf({ColumnOf(TypeId::kString, names)}),
                                       {.codec = parquet::Codec::kUncompressed, .page_rows = 100})
                                 .bytes;
    ASSERT_NE(file.find(secret), std::string::npos);

    const parquet::Edits deletion{.deleted = {500}};
    const parquet::Edits update{.replacements = {Set({500}, ColumnOf(TypeId::kString, {"b"}))}};
    for (const parquet::Edits& edits : {deletion, update}) {
      const Rewritten rewritten = Rewrite(OpenBytes(file), {schema}, {edits});
      EXPECT_EQ(rewritten.result.chunks_patched, 1);
      EXPECT_EQ(rewritten.bytes.find(secret), std::string::npos);
    }
  }
}

TEST(RewriteTest, ManySmallChangesLeaveAFileAboutAsSmallAsANewOne) {
  const Schema schema = {{"email", TypeId::kString}, {"amount", TypeId::kLong}};
  Generator random(7);
  const auto random_rows = [&](size_t count) {
    Batch rows(schema);
    for (; rows.size < count; ++rows.size) {
      rows.columns[0].Append("user" + std::to_string(random.Below(1'000'000)) + "@example.com");
      rows.columns[1].Append(static_cast<int64_t>(random.Below(1'000'000)));
    }
    return rows;
  };
  std::string file = WriteFile(schema, random_rows(40'000), {.page_bytes = 32 << 10}).bytes;
  const size_t first_size = file.size();

  for (uint32_t round = 0; round < 100; ++round) {
    parquet::RowList rows;
    for (uint32_t row = round * 5; row < 40'000; row += 500) {
      rows.push_back(row);
    }
    const Batch fresh = random_rows(rows.size());
    const parquet::Edits edits{
        .replacements = {Set(rows, fresh.columns[0]), Set(rows, fresh.columns[1])}};
    file = Rewrite(OpenBytes(file), {schema}, {edits}).bytes;
  }
  EXPECT_LT(file.size(), first_size * 101 / 100);
}

TEST(RewriteTest, AWidenedColumnIsEncodedAlone) {
  const Schema narrow = {{"a", TypeId::kInteger}, {"b", TypeId::kByte}};
  const Schema wide = {{"a", TypeId::kLong}, {"b", TypeId::kInteger}};
  const Batch rows =
      BatchOf({ColumnOf(TypeId::kInteger, {-1L, 2L}), ColumnOf(TypeId::kByte, {-3L, 4L})});
  const int64_t large = int64_t{1} << 40;
  const parquet::Edits edits{.replacements = {Set({1}, ColumnOf(TypeId::kLong, {large})), {}}};

  const Rewritten rewritten = Rewrite(OpenBytes(WriteFile(narrow, rows).bytes), {wide}, {edits});
  EXPECT_EQ(rewritten.result.chunks_encoded, 1);
  EXPECT_EQ(rewritten.result.chunks_copied, 1);
  ExpectSameRows(
      OpenBytes(rewritten.bytes).Read(wide, {0, 2}),
      BatchOf({ColumnOf(TypeId::kLong, {-1L, large}), ColumnOf(TypeId::kInteger, {-3L, 4L})}));
}

TEST(RewriteTest, ANullInARequiredColumnIsRefused) {
  const Schema schema = {{"a", TypeId::kLong, false}};
  const std::string file = WriteFile(schema, BatchOf({ColumnOf(TypeId::kLong, {1L})})).bytes;
  const parquet::Edits edits{.replacements = {Set({0}, ColumnOf(TypeId::kLong, {Value()}))}};
  EXPECT_EQ(ErrorClassOf([&] { Rewrite(OpenBytes(file), {schema}, {edits}); }),
            "DELTA_NOT_NULL_CONSTRAINT_VIOLATED");
}

}  // namespace
}  // namespace bayou::testing
