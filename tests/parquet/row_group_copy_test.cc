#include "parquet/row_group_copy.h"

#include <gtest/gtest.h>

#include "parquet/foreign_file.h"
#include "parquet/memory_file.h"
#include "parquet/model.h"

namespace bayou::testing {
namespace {

// Copies all row groups of `files` into one file, which must then hold `expected`.
void ExpectCopiedAs(const std::vector<std::string>& files, const Schema& schema,
                    const Batch& expected) {
  std::string bytes;
  MemoryOutput output(bytes);
  parquet::FileWriter writer(output, schema);
  for (const std::string& file : files) {
    const parquet::FileReader reader = OpenBytes(file);
    for (size_t i = 0; i < reader.row_groups().size(); ++i) {
      writer.Append(parquet::CopyRowGroup(reader, i, schema, {}));
    }
  }
  ExpectExactStatistics(writer.Finish(), schema, expected);
  const parquet::FileReader copy = OpenBytes(bytes);
  ExpectSameRows(copy.Read(schema, {0, copy.row_count()}), expected);
}

// The same fields, of which some more may be NULL at any depth of structs.
Schema Loosen(Schema schema, Generator& random) {
  for (Field& field : schema) {
    field.nullable = field.nullable || random.Percent(40);
    if (field.type.id() == TypeId::kStruct) {
      field.type = DataType::Struct(Loosen(field.type.fields(), random));
    }
  }
  return schema;
}

TEST(RowGroupCopyTest, FilesOfDifferentFormsJoinToTheirRows) {
  for (uint64_t seed = 0; seed < 150 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Generator random(seed);
    const Schema strict = random.RandomSchema();
    std::vector<std::string> files;
    Batch all(strict);
    for (int file = 0; file < 3; ++file) {
      const Batch rows = random.RandomBatch(strict, 1 + random.Below(300));
      files.push_back(WriteFile(Loosen(strict, random), rows, random.RandomOptions(), 200).bytes);
      all.AppendRange(rows, 0, rows.size);
    }
    ExpectCopiedAs(files, Loosen(strict, random), all);
  }
}

TEST(RowGroupCopyTest, ADecimalInAnotherPhysicalTypeIsEncodedAnew) {
  const DataType type = DataType::Decimal(5, 2);
  const parquet::Storage wide{.type = parquet::PhysicalType::kInt64,
                              .annotation = parquet::Annotation::kDecimal,
                              .precision = 5,
                              .scale = 2};
  const std::string file = FileOfValues(wide, {BytesOf(int64_t{-150}), BytesOf(int64_t{7})});
  ExpectCopiedAs({file}, {{"x", type, false}},
                 BatchOf({ColumnOf(type, {Int128{-150}, Int128{7}})}));
}

}  // namespace
}  // namespace bayou::testing
