#include "parquet/rewrite_model.h"

#include <algorithm>

#include <gtest/gtest.h>

#include "parquet/memory_file.h"

namespace bayou::testing {
namespace {

using Outcome = parquet::RewriteResult::Outcome;

// Some of the new values, or all, equal the old ones.
parquet::Replacement RandomReplacement(Generator& random, const Field& field, const Column& old,
                                       parquet::RowRange range) {
  const auto rows = std::make_shared<parquet::RowList>(random.RandomRows(range.count));
  const Column fresh = random.RandomColumn(field, rows->size());
  const size_t equal_percent = 50 * random.Below(3);
  Column values(field.type);
  for (size_t i = 0; i < rows->size(); ++i) {
    const bool is_equal = random.Percent(equal_percent);
    values.AppendRange(is_equal ? old : fresh, is_equal ? range.first + (*rows)[i] : i, 1);
  }
  return {rows, values};
}

parquet::Edits RandomEdits(Generator& random, const Schema& schema, const Batch& rows,
                           parquet::RowRange range) {
  parquet::Edits edits;
  if (random.Percent(35)) edits.deleted = random.RandomRows(range.count);
  if (random.Percent(20)) return edits;
  edits.replacements.resize(schema.size());
  for (size_t i = 0; i < schema.size(); ++i) {
    if (random.Percent(60)) {
      edits.replacements[i] = RandomReplacement(random, schema[i], rows.columns[i], range);
    }
  }
  return edits;
}

// Returns whether anything changed.
bool AppendEdited(const Batch& rows, parquet::RowRange range, const parquet::Edits& edits,
                  Batch& out) {
  bool changed = !edits.deleted.empty();
  for (uint32_t row = 0; row < range.count; ++row) {
    if (std::ranges::binary_search(edits.deleted, row)) continue;
    ++out.size;
    for (size_t i = 0; i < rows.columns.size(); ++i) {
      const Column* source = &rows.columns[i];
      size_t source_row = range.first + row;
      if (!edits.replacements.empty() && edits.replacements[i]) {
        const parquet::RowList& replaced = *edits.replacements[i]->rows;
        const auto found = std::ranges::lower_bound(replaced, row);
        if (found != replaced.end() && *found == row) {
          source = &edits.replacements[i]->values;
          source_row = found - replaced.begin();
        }
      }
      changed |= !Identical(*source, source_row, rows.columns[i], range.first + row);
      out.columns[i].AppendRange(*source, source_row, 1);
    }
  }
  return changed;
}

}  // namespace

Rewritten Rewrite(const parquet::FileReader& reader, parquet::RewriteRequest request,
                  const std::vector<parquet::Edits>& edits, int threads) {
  Rewritten rewritten;
  size_t next = 0;
  int files = 0;
  request.edits = [&](parquet::RowRange) {
    return edits.empty() ? parquet::Edits() : edits[next++];
  };
  request.create_file = [&] {
    ++files;
    return std::make_unique<MemoryOutput>(rewritten.bytes);
  };
  Workers workers(threads);
  rewritten.result = RewriteFile(reader, request, workers);
  EXPECT_EQ(files, rewritten.result.outcome == Outcome::kWritten ? 1 : 0);
  EXPECT_EQ(rewritten.result.file_size, rewritten.bytes.size());
  return rewritten;
}

parquet::RewriteResult CheckRandomRewrite(Generator& random, const Schema& schema,
                                          std::string& file, Batch& rows) {
  const parquet::FileReader reader = OpenBytes(file);
  std::vector<parquet::Edits> edits;
  Batch expected(schema);
  bool changed = false;
  for (const parquet::RowRange range : reader.row_groups()) {
    edits.push_back(RandomEdits(random, schema, rows, range));
    changed |= AppendEdited(rows, range, edits.back(), expected);
  }

  const Rewritten rewritten =
      Rewrite(reader, {.schema = schema, .options = random.RandomOptions()}, edits, 3);
  const Outcome outcome = expected.size == 0 ? Outcome::kEmpty : Outcome::kWritten;
  EXPECT_EQ(rewritten.result.outcome, changed ? outcome : Outcome::kUnchanged);
  if (rewritten.result.outcome != Outcome::kWritten) return rewritten.result;

  const parquet::FileReader after = OpenBytes(rewritten.bytes);
  ExpectSameRows(after.Read(schema, {0, after.row_count()}), expected);
  ExpectExactStatistics(rewritten.result.statistics, schema, expected);
  file = rewritten.bytes;
  rows = expected;
  return rewritten.result;
}

}  // namespace bayou::testing
