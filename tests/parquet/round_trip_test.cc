#include <numeric>

#include <gtest/gtest.h>

#include "parquet/memory_file.h"
#include "parquet/model.h"

namespace bayou::testing {
namespace {

struct RandomFile {
  explicit RandomFile(Generator& random)
      : schema(random.RandomSchema()),
        rows(random.RandomBatch(schema, 1 + random.Below(random.Percent(10) ? 12'000 : 600))) {
    const parquet::WriteOptions options = random.RandomOptions();
    written = WriteFile(schema, rows, options, rows.size / (1 + random.Below(3)) + 1);
  }

  Schema schema;
  Batch rows;
  WrittenFile written;
};

TEST(RoundTripTest, RandomTablesComeBackWithExactStatistics) {
  for (uint64_t seed = 0; seed < 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Generator random(seed);
    const RandomFile file(random);
    const parquet::FileReader reader = OpenBytes(file.written.bytes);
    ExpectSameRows(reader.Read(file.schema, {0, reader.row_count()}), file.rows);
    ExpectExactStatistics(file.written.statistics, file.schema, file.rows);

    const std::vector<uint32_t> chosen = random.RandomRows(file.rows.size);
    Batch expected(file.schema);
    expected.AppendRows(file.rows, chosen);
    const std::vector<int64_t> positions(chosen.begin(), chosen.end());
    ExpectSameRows(reader.Read(file.schema, positions), expected);
  }
}

// Takes one random step of `count` rows, and returns which of them it appended to `out`.
std::vector<uint32_t> Step(Generator& random, size_t count, parquet::ColumnCursor& cursor,
                           Column& out) {
  const size_t kind = random.Below(4);
  if (kind == 0) {
    cursor.Skip(count);
    return {};
  }
  if (kind == 1) {
    std::vector<uint32_t> chosen = random.RandomRows(count);
    cursor.ReadSelected(count, chosen, out);
    return chosen;
  }
  if (Buffer indices; kind == 2 && cursor.ReadIndices(count, indices)) {
    out.AppendRows(*cursor.dictionary(), indices.As<uint32_t>());
  } else {
    cursor.Read(count, out);
  }
  std::vector<uint32_t> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

TEST(RoundTripTest, ACursorTakesAnyMixOfSteps) {
  for (uint64_t seed = 1000; seed < 1300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Generator random(seed);
    const RandomFile file(random);
    const parquet::FileReader reader = OpenBytes(file.written.bytes);
    const parquet::RowRange group = reader.row_groups().back();
    for (size_t i = 0; i < file.schema.size(); ++i) {
      parquet::ColumnCursor cursor =
          reader.OpenColumn(reader.row_groups().size() - 1, file.schema[i]);
      Column actual(file.schema[i].type);
      Column expected(file.schema[i].type);
      for (size_t done = 0, count = 0; done < group.count; done += count) {
        count = 1 + random.Below(std::min<size_t>(group.count - done, group.count / 4 + 1));
        for (const uint32_t row : Step(random, count, cursor, actual)) {
          expected.AppendRange(file.rows.columns[i], group.first + done + row, 1);
        }
      }
      ExpectSameRows(BatchOf({actual}), BatchOf({expected}));
    }
  }
}

}  // namespace
}  // namespace bayou::testing
