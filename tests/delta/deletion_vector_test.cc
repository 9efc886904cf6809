#include "delta/deletion_vector.h"

#include "delta/z85.h"
#include "table_fixture.h"

namespace bayou::delta {
namespace {

class DeletionVectorTest : public TableFixture {
 protected:
  static RowSet RowsOf(const std::vector<int64_t>& rows) {
    RowSet set;
    set.Add(rows);
    return set;
  }

  std::vector<DataFile> Write(const std::vector<RowSet>& sets) {
    const std::unique_ptr<store::Upload> upload = store->BeginUpload();
    DeletionVectorWriter writer(folder, *upload);
    std::vector<DataFile> files;
    for (const RowSet& rows : sets) {
      files.push_back(WithDeletionVector(File("data"), writer.Write(rows), 10));
    }
    writer.Close();
    upload->Keep();
    return files;
  }

  std::string ReadingError(const DataFile& file) {
    return ErrorClassOf([&] { ReadDeletedRows(folder, file); });
  }
};

TEST_F(DeletionVectorTest, VectorsShareAFileAndReadBack) {
  RowSet dense;
  dense.AddRange(65000, 200000);
  const std::vector<DataFile> files = Write({RowsOf({1, 5, int64_t{1} << 33}), dense});

  EXPECT_EQ(store->List(folder.root(), "").size(), 1);
  const RowSet sparse = ReadDeletedRows(folder, files[0]);
  EXPECT_EQ(sparse.OffsetsWithin(1, 100), (std::vector<uint32_t>{0, 4}));
  EXPECT_EQ(sparse.Last(), int64_t{1} << 33);
  EXPECT_EQ(ReadDeletedRows(folder, files[1]).CountWithin(0, 66000), 1000);
}

TEST_F(DeletionVectorTest, StatisticsBecomeWideAndKeepEveryDigit) {
  const DataFile file{.stats = R"({"minValues":{"d":123456789012345678901234567890.10}})"};
  EXPECT_EQ(WithDeletionVector(file, {}, 7).stats,
            R"({"numRecords":7,"minValues":{"d":123456789012345678901234567890.10},)"
            R"("tightBounds":false})");
}

TEST_F(DeletionVectorTest, ARelativeVectorIsFoundByItsUuid) {
  EXPECT_EQ(DeletionVectorUri({"u", "ab" + EncodeZ85("\x86\x4F\xD2\x6F\xB5\x59\xF7\x5B"
                                                     "01234567")}),
            "ab/deletion_vector_864fd26f-b559-f75b-3031-323334353637.bin");
  EXPECT_EQ(EncodeZ85("\x86\x4F\xD2\x6F\xB5\x59\xF7\x5B"), "HelloWorld");
}

TEST_F(DeletionVectorTest, AnInlineVectorIsRead) {
  std::string bytes(AsText(RowsOf({3, 4, 29}).Serialize().bytes()));
  const auto size = static_cast<int32_t>(bytes.size());
  bytes.resize((size + 3) / 4 * 4);
  const DataFile file{.deletion_vector = {{"i", EncodeZ85(bytes), std::nullopt, size, 3}}};
  EXPECT_EQ(ReadDeletedRows(folder, file).OffsetsWithin(0, 30), (std::vector<uint32_t>{3, 4, 29}));
}

TEST_F(DeletionVectorTest, AnyDamagedByteIsAnError) {
  const DataFile file = Write({RowsOf({1, 2, 70000})})[0];
  const std::string path = folder.Resolve(DeletionVectorUri(*file.deletion_vector).value());
  const std::string original(AsText(store->Read(path).value().bytes()));
  for (size_t i = 1; i < original.size(); ++i) {
    std::string damaged = original;
    damaged[i] ^= 0x10;
    Overwrite(path, damaged);
    EXPECT_TRUE(ReadingError(file).starts_with("DELTA_DELETION_VECTOR_")) << i;
  }
}

TEST_F(DeletionVectorTest, ADescriptorThatLiesIsAnError) {
  DataFile file = Write({RowsOf({1, 2})})[0];
  file.deletion_vector->cardinality = 3;
  EXPECT_EQ(ReadingError(file), "DELTA_DELETION_VECTOR_CARDINALITY_MISMATCH");
  file.deletion_vector->size_in_bytes = INT32_MAX;
  EXPECT_EQ(ReadingError(file), "DELTA_DELETION_VECTOR_SIZE_MISMATCH");
  file.deletion_vector->path_or_inline.insert(0, "..");
  EXPECT_EQ(ReadingError(file), "DELTA_PATH_NOT_ALLOWED");
}

}  // namespace
}  // namespace bayou::delta
