#include "delta/deletion_vector.h"
#include "delta/history.h"
#include "parquet/file_writer.h"
#include "table_fixture.h"

namespace bayou::delta {
namespace {

using Ids = std::vector<int64_t>;

// A table with one real file, in which row i has the id i.
class RowConcurrencyTest : public TableFixture {
 protected:
  // One statement, from its reads up to its commit.
  struct Statement {
    std::string Finish() {
      return ErrorClassOf([&] { transaction.Commit({.name = "UPDATE"}, upload.get()); });
    }

    Transaction transaction;
    std::unique_ptr<store::Upload> upload;
  };

  void SetUp() override {
    Create(Properties{{"delta.enableDeletionVectors", "true"}});
    Statement statement{Begin(), store->BeginUpload()};
    Insert({0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, statement);
    statement.Finish();
  }

  void Insert(const Ids& ids, Statement& statement) {
    const Definition& definition = statement.transaction.definition();
    Batch batch(definition.physical_schema());
    for (const int64_t id : ids) {
      batch.columns[0].Append(id);
    }
    batch.size = ids.size();

    parquet::RowGroupEncoder encoder(definition.physical_schema());
    encoder.Append(batch);
    const std::string path = NewDataFilePath(definition, {});
    const auto file = statement.upload->Create(folder.root() + "/" + path);
    parquet::FileWriter writer(*file, definition.physical_schema());
    writer.Append(encoder.Finish());
    const FileStatistics statistics = writer.Finish();
    statement.transaction.Add(MakeDataFile(definition, path, file->size(), {}, statistics));
  }

  // Replaces the row with the id `from` by rows with the ids `to`.
  Statement Replace(int64_t from, const Ids& to) {
    Statement statement{Begin(), store->BeginUpload()};
    const DataFile file = statement.transaction.ReadFiles(IdIs(from)).at(0);
    RowSet rows = ReadDeletedRows(folder, file);
    rows.AddRange(from, 1);
    DeletionVectorWriter writer(folder, *statement.upload);
    statement.transaction.Remove(file);
    statement.transaction.Add(WithDeletionVector(file, writer.Write(rows), 10));
    writer.Close();
    if (!to.empty()) Insert(to, statement);
    return statement;
  }

  std::vector<uint32_t> DeletedRows() {
    std::vector<uint32_t> rows;
    for (const DataFile& file : Reopen()->Files()) {
      const std::vector<uint32_t> deleted = ReadDeletedRows(folder, file).OffsetsWithin(0, 10);
      rows.insert(rows.end(), deleted.begin(), deleted.end());
    }
    return rows;
  }
};

TEST_F(RowConcurrencyTest, ChangesToDifferentRowsOfOneFileAllCommit) {
  Statement first = Replace(1, {});
  Statement second = Replace(8, {0, 20});
  Statement third = Replace(5, {5});

  EXPECT_EQ(first.Finish(), "no error");
  EXPECT_EQ(second.Finish(), "no error");
  EXPECT_EQ(third.Finish(), "no error");
  EXPECT_EQ(DeletedRows(), (std::vector<uint32_t>{1, 5, 8}));
  EXPECT_EQ(Reopen()->Files().size(), 3);
}

TEST_F(RowConcurrencyTest, AMergedCommitChangesOnlyItsOwnRows) {
  Statement late = Replace(5, {});
  Replace(1, {}).Finish();
  late.Finish();

  const Actions commit = ReadCommit(folder, 3);
  EXPECT_EQ(IdentityOf(commit.removes.at(0).file), IdentityOf(ReadCommit(folder, 2).adds.at(0)));
  EXPECT_EQ(DeletedRowCount(commit.adds.at(0)), 2);
}

TEST_F(RowConcurrencyTest, TheSameRowConflicts) {
  Statement late = Replace(4, {});
  Replace(4, {40}).Finish();
  EXPECT_EQ(late.Finish(), "DELTA_CONCURRENT_DELETE_READ");
}

TEST_F(RowConcurrencyTest, TwoUpdatesCannotSwapValues) {
  Statement late = Replace(2, {3});
  Replace(3, {2}).Finish();
  EXPECT_EQ(late.Finish(), "DELTA_CONCURRENT_APPEND");
}

TEST_F(RowConcurrencyTest, ARewrittenFileIsNeverMerged) {
  Statement late = Replace(2, {});
  Statement optimize{Begin(), store->BeginUpload()};
  optimize.transaction.OnlyRearrangeRows();
  optimize.transaction.Remove(Reopen()->Files().at(0));
  Insert({0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, optimize);
  optimize.Finish();

  EXPECT_EQ(late.Finish(), "DELTA_CONCURRENT_DELETE_DELETE");
}

}  // namespace
}  // namespace bayou::delta
