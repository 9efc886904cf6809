// Reads and rewrites any bytes as a Parquet file. An Error is the only failure allowed.
// Start it on a folder of small Parquet files: it is unlikely to find the format by itself.

#include <memory>
#include <string>

#include "fuzz/allowing_errors.h"
#include "parquet/memory_file.h"
#include "parquet/rewrite.h"

namespace bayou::testing {
namespace {

// A valid file of a few bytes can hold billions of equal rows, which only takes time.
constexpr int64_t kMaxRows = 5000;

void StepThrough(const parquet::FileReader& reader, const Schema& schema, const Field& field) {
  reader.Bounds(0, schema, {field.name});
  parquet::ColumnCursor cursor = reader.OpenColumn(0, field);
  const size_t step = reader.row_groups().front().count / 3;
  Column column(field.type);
  cursor.Skip(step);
  if (Buffer indices; cursor.ReadIndices(step, indices)) {
    column.AppendRows(*cursor.dictionary(), indices.As<uint32_t>());
  } else {
    cursor.Read(step, column);
  }
  const uint32_t chosen[] = {0, 2};
  if (step > 2) cursor.ReadSelected(step, chosen, column);
}

// Gives the first row of each row group the values of the last, and deletes the second.
void Rewrite(const parquet::FileReader& reader, const Schema& schema) {
  std::string output;
  const auto edit = [&](parquet::RowRange rows) {
    parquet::Edits edits;
    if (rows.count > 2) edits.deleted = {1};
    const auto first = std::make_shared<parquet::RowList>(1, 0);
    for (Column& last : reader.Read(schema, {rows.first + rows.count - 1, 1}).columns) {
      edits.replacements.emplace_back(parquet::Replacement{first, std::move(last)});
    }
    return edits;
  };
  Workers workers;
  RewriteFile(reader, {schema, edit, [&] { return std::make_unique<MemoryOutput>(output); }},
              workers);
}

void Exercise(std::string bytes) {
  const parquet::FileReader reader = OpenBytes(std::move(bytes));
  const Schema schema = reader.InferSchema();
  reader.FooterStatistics(schema);
  if (reader.row_count() == 0 || reader.row_count() > kMaxRows) return;

  for (const Field& field : schema) {
    AllowingErrors([&] { reader.Read({field}, {0, reader.row_count()}); });
    AllowingErrors([&] { StepThrough(reader, schema, field); });
    AllowingErrors([&] { Rewrite(reader, {field}); });
  }
}

}  // namespace
}  // namespace bayou::testing

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  bayou::testing::AllowingErrors([&] { bayou::testing::Exercise(std::string(data, data + size)); });
  return 0;
}
