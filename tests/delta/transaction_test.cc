#include <thread>

#include "delta/history.h"
#include "table_fixture.h"

namespace bayou::delta {
namespace {

using store::PutOutcome;

class TransactionTest : public TableFixture {
 protected:
  static std::string Outcome(Transaction& transaction) {
    return ErrorClassOf([&] { Commit(transaction); });
  }

  // Commits one real data file through an upload, and drops the upload.
  std::string AppendUploaded() {
    Transaction transaction = Begin();
    const std::unique_ptr<store::Upload> upload = store->BeginUpload();
    upload->Create(folder.root() + "/data")->Close();
    transaction.Add(File("data"));
    return ErrorClassOf([&] { transaction.Commit({.name = "WRITE"}, upload.get()); });
  }

  bool DataIsKept() { return Exists(folder.root() + "/data"); }
};

TEST_F(TransactionTest, BlindAppendsFollowEachOther) {
  Create();
  Transaction slow = Begin();
  slow.Add(File("slow"));
  Append(File("quick"));

  const SnapshotPtr committed = Commit(slow);
  EXPECT_EQ(committed->version(), 2);
  EXPECT_EQ(PathsOf(committed->Files()), (Names{"quick", "slow"}));
  EXPECT_EQ(Reopen()->Files(), committed->Files());
}

TEST_F(TransactionTest, AnAppendConflictsOnlyWithAReadThatItMayMatch) {
  Create();
  Transaction near = Begin();
  Transaction far = Begin();
  near.ReadFiles(IdIs(5));
  far.ReadFiles(IdIs(50));
  Append(File("a", 0));

  EXPECT_THROW(Commit(near), Conflict);
  EXPECT_EQ(Outcome(far), "no error");
}

TEST_F(TransactionTest, ConflictsHaveDeltasClasses) {
  Create();
  Append(File("a"));
  Transaction reader = Begin();
  Transaction remover = Begin();
  Transaction replayer = Begin();
  Transaction appender = Begin();
  reader.ReadFiles(IdIs(5));
  remover.Remove(File("a"));
  replayer.SetTransactionVersion("job", 1);

  Transaction winner = Begin();
  winner.Remove(File("a"));
  winner.SetTransactionVersion("job", 1);
  Commit(winner);
  EXPECT_EQ(Outcome(reader), "DELTA_CONCURRENT_DELETE_READ");
  EXPECT_EQ(Outcome(remover), "DELTA_CONCURRENT_DELETE_DELETE");
  EXPECT_EQ(Outcome(replayer), "DELTA_CONCURRENT_TRANSACTION");

  Alter([](TableSpec& spec) { spec.description = "changed"; });
  EXPECT_EQ(Outcome(appender), "DELTA_METADATA_CHANGED");
}

TEST_F(TransactionTest, OnlyOneOfTwoCreationsWins) {
  Transaction second = Begin();
  second.Define({.schema = {{"other", TypeId::kLong}}});
  Create();
  EXPECT_EQ(Outcome(second), "DELTA_PROTOCOL_CHANGED");
}

TEST_F(TransactionTest, AReadFollowsRowsThatWereOnlyMoved) {
  Create();
  Append(File("a"));
  Transaction early = Begin();
  Transaction late = Begin();
  early.ReadFiles(IdIs(5));
  late.ReadFiles(IdIs(5));

  Transaction optimize = Begin();
  optimize.OnlyRearrangeRows();
  optimize.Remove(File("a"));
  optimize.Add(File("moved"));
  Commit(optimize);
  EXPECT_EQ(Outcome(early), "no error");

  Remove(File("moved"));
  EXPECT_EQ(Outcome(late), "DELTA_CONCURRENT_DELETE_READ");
}

TEST_F(TransactionTest, NothingIsCommittedIntoADroppedTable) {
  Create();
  Transaction transaction = Begin();
  transaction.Add(File("a"));
  store->DeleteFolder(folder.root());

  EXPECT_THROW(Commit(transaction), Conflict);
  EXPECT_FALSE(table->Exists());
}

TEST_F(TransactionTest, ALostAnswerCommitsOnce) {
  Create();
  for (const PutOutcome answer : {PutOutcome::kUnknown, PutOutcome::kExists}) {
    store->put_if_absent = [&](const auto& put) {
      put();
      return answer;
    };
    const int64_t before = Reopen()->version();
    EXPECT_EQ(Append(File("a"))->version(), before + 1);
    EXPECT_EQ(Reopen()->version(), before + 1);
  }
}

TEST_F(TransactionTest, ALostRequestIsSentAgain) {
  Create();
  int requests = 0;
  store->put_if_absent = [&](const auto& put) {
    return ++requests == 1 ? PutOutcome::kUnknown : put();
  };
  EXPECT_EQ(AppendUploaded(), "no error");
  EXPECT_EQ(PathsOf(Reopen()->Files()), Names{"data"});
  EXPECT_TRUE(DataIsKept());
}

TEST_F(TransactionTest, AnUnknownOutcomeKeepsTheData) {
  Create();
  store->put_if_absent = [&](const auto&) {
    store->before = [](auto, auto&) { Fail("IO_ERROR", "The store is gone."); };
    return PutOutcome::kUnknown;
  };
  EXPECT_EQ(AppendUploaded(), "DELTA_COMMIT_OUTCOME_UNKNOWN");
  store->before = [](auto, auto&) {};
  EXPECT_TRUE(DataIsKept());
}

TEST_F(TransactionTest, AFaultAtAnyStepLeavesTheVersionThatWasReported) {
  for (int faulty_step = 0, steps = 1; faulty_step < steps; ++faulty_step) {
    Create(Properties{{"delta.checkpointInterval", "1"}});
    table->Latest(workers);
    steps = 0;
    store->before = [&](auto, auto&) {
      if (steps++ == faulty_step) Fail("IO_ERROR", "Injected.");
    };
    bool succeeded = false;
    ErrorClassOf([&] { succeeded = AppendUploaded() == "no error"; });
    steps = std::max(steps, faulty_step + (steps > faulty_step ? 2 : 0));
    store->before = [](auto, auto&) {};

    EXPECT_EQ(Reopen()->version(), succeeded ? 1 : 0) << faulty_step;
    EXPECT_EQ(DataIsKept(), succeeded) << faulty_step;
    store->DeleteFolder(folder.root());
  }
}

TEST_F(TransactionTest, ACommitThatMayNotBeOnTheDiskIsNoSuccess) {
  Create();
  store->put_if_absent = [&](const auto& put) -> PutOutcome {
    put();
    Fail("IO_ERROR", "The folder cannot be synced.");
  };
  EXPECT_EQ(AppendUploaded(), "DELTA_COMMIT_OUTCOME_UNKNOWN");
  EXPECT_TRUE(DataIsKept());
}

TEST_F(TransactionTest, VacuumAndRestoreNeverCross) {
  Create();
  for (const auto& [first, second] :
       {std::pair(kRestore, kVacuumStart), {kVacuumStart, kRestore}}) {
    Transaction late = Begin();
    Begin().Commit({.name = std::string(first)}, nullptr);
    EXPECT_THROW(late.Commit({.name = std::string(second)}, nullptr), Conflict);
  }
}

TEST_F(TransactionTest, RacingWritersGetDistinctRowIdsAndRisingTimes) {
  Create(Properties{{"delta.enableRowTracking", "true"},
                    {"delta.enableInCommitTimestamps", "true"},
                    {"delta.checkpointInterval", "7"}});
  std::vector<std::jthread> writers;
  for (int writer = 0; writer < 4; ++writer) {
    writers.emplace_back([this, writer] {
      for (int i = 0; i < 8; ++i) {
        Append(File(Format("{}-{}", writer, i)));
      }
    });
  }
  writers.clear();

  const SnapshotPtr latest = Reopen();
  const History history(latest);
  ASSERT_EQ(latest->Files().size(), 32);
  for (const DataFile& file : latest->Files()) {
    const int64_t version = file.default_row_commit_version.value();
    EXPECT_EQ(file.base_row_id, (version - 1) * 10);
    EXPECT_GT(history.TimeOf(version), history.TimeOf(version - 1));
    EXPECT_EQ(history.VersionAt(history.TimeOf(version)), version);
  }
}

TEST_F(TransactionTest, TurningOnRowTrackingNumbersOldFiles) {
  Create();
  Append(File("a"));
  Append(File("b"));
  Alter([](TableSpec& spec) { spec.properties["delta.enableRowTracking"] = "true"; });

  const std::vector<DataFile> files = Reopen()->Files();
  ASSERT_EQ(files.size(), 2);
  EXPECT_EQ(files[0].base_row_id, 0);
  EXPECT_EQ(files[1].base_row_id, 10);
  EXPECT_TRUE(ReadCommit(folder, 3).removes.empty());
}

TEST_F(TransactionTest, TurningOnTimestampsRecordsWhen) {
  Create();
  Alter([](TableSpec& spec) { spec.properties["delta.enableInCommitTimestamps"] = "true"; });
  Alter([](TableSpec& spec) { spec.description = "later"; });

  const SnapshotPtr latest = Reopen();
  EXPECT_EQ(latest->definition().Property("delta.inCommitTimestampEnablementVersion"), "1");
  EXPECT_EQ(latest->definition().Property("delta.inCommitTimestampEnablementTimestamp"),
            std::to_string(History(latest).TimeOf(1)));
}

TEST_F(TransactionTest, ChecksumsContinueWhereATableHasThem) {
  Create();
  Append(File("a"));
  EXPECT_FALSE(Exists(ChecksumPath(folder, 1)));

  Overwrite(ChecksumPath(folder, 1), R"({"tableSizeBytes":100,"numFiles":1})");
  Append(File("b"));
  Append(File("c"));
  Remove(File("a"));
  EXPECT_TRUE(AsText(store->Read(ChecksumPath(folder, 4)).value().bytes())
                  .starts_with(R"({"tableSizeBytes":200,"numFiles":2,)"));
}

}  // namespace
}  // namespace bayou::delta
