#include <chrono>
#include <filesystem>
#include <map>
#include <random>

#include "delta/actions_json.h"
#include "delta/history.h"
#include "table_fixture.h"

namespace bayou::delta {
namespace {

class ReplayTest : public TableFixture {
 protected:
  // Versions 0 to 7, with checkpoints at 3 and 6.
  void MakeHistory() {
    Create(Properties{{"delta.checkpointInterval", "3"}});
    for (int version = 1; version <= 7; ++version) {
      Append(File(std::to_string(version), version * 10));
    }
  }

  void ExpectWholeHistory() {
    EXPECT_EQ(PathsOf(Reopen()->Files()), (Names{"1", "2", "3", "4", "5", "6", "7"}));
  }

  std::string ReopeningError() {
    try {
      Reopen();
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  }

  void FillLogTo(int64_t last) {
    for (int64_t version = 1; version <= last; ++version) {
      Overwrite(CommitPath(folder, version), SpellActions({.commit_info = CommitInfo()}));
    }
  }

  // Makes the last change to the log's folder come `delay` after the commit of `version`.
  void DateLogFolder(int64_t version, std::chrono::milliseconds delay) {
    std::filesystem::last_write_time(
        folder.log(), std::filesystem::last_write_time(CommitPath(folder, version)) + delay);
  }

  void Age(int64_t version, int days) {
    std::filesystem::last_write_time(
        CommitPath(folder, version),
        std::filesystem::file_time_type::clock::now() - std::chrono::days(days));
  }
};

TEST_F(ReplayTest, EveryVersionMatchesASimpleModel) {
  using Model = std::map<std::string, std::string>;  // Identities by path.
  const auto model_of = [](const SnapshotPtr& snapshot) {
    Model model;
    for (const DataFile& file : snapshot->Files()) {
      EXPECT_TRUE(model.emplace(file.path, IdentityOf(file)).second);
    }
    return model;
  };

  Create(Properties{{"delta.checkpointInterval", "9"}, {"delta.enableDeletionVectors", "true"}});
  std::mt19937 random(7);
  std::map<std::string, DataFile> live;
  std::vector<Model> history(1);
  for (int version = 1; version <= 50; ++version) {
    Transaction transaction = Begin();
    Model model = history.back();
    for (int slot = 0; slot < 8; ++slot) {
      if (random() % 3 != 0) continue;
      const std::string path = Format("a%20{}", slot);
      if (live.contains(path)) transaction.Remove(live.extract(path).mapped());
      model.erase(path);
      if (random() % 3 == 0) continue;

      live[path] = File(path);
      if (const int32_t offset = random() % 3; offset > 0) {
        live[path].deletion_vector = {"p", "/vectors", offset, 30, 1};
      }
      transaction.Add(live[path]);
      model[path] = IdentityOf(live[path]);
    }
    EXPECT_EQ(model_of(Commit(transaction)), model);
    history.push_back(model);
  }
  for (size_t version = 0; version < history.size(); ++version) {
    EXPECT_EQ(model_of(Table(folder).At(version, workers)), history[version]) << version;
  }
}

TEST_F(ReplayTest, ACheckpointHoldsTheWholeState) {
  Create({.schema = {{"id", TypeId::kLong}, {"day", TypeId::kDate}},
          .partition_columns = {"day"},
          .properties = {{"delta.checkpointInterval", "2"},
                         {"delta.checkpointPolicy", "v2"},
                         {"delta.checkpoint.writeStatsAsJson", "false"},
                         {"delta.enableRowTracking", "true"}},
          .description = "with \"quotes\""});
  DataFile file = File("kept", 20);
  file.partition_values = {{"day", "2024-02-29"}};
  file.tags = {{"tag", std::nullopt}};
  Append(File("gone"));
  Transaction transaction = Begin();
  transaction.Add(file);
  transaction.Remove(File("gone"));
  transaction.SetTransactionVersion("job", 12);
  const SnapshotPtr written = Commit(transaction);
  for (int version = 0; version <= 2; ++version) {
    Delete(CommitPath(folder, version));
  }

  const SnapshotPtr read = Reopen();
  EXPECT_EQ(read->definition().metadata(), written->definition().metadata());
  EXPECT_EQ(read->definition().protocol(), written->definition().protocol());
  EXPECT_EQ(read->Files(), written->Files());
  EXPECT_EQ(read->Tombstones().at(0).file.path, "gone");
  EXPECT_EQ(read->FindTransaction("job").value().version, 12);
  EXPECT_EQ(read->FindDomain("delta.rowTracking"), R"({"rowIdHighWaterMark":19})");
}

TEST_F(ReplayTest, OnlyLargeWritesHaveACheckpointEveryTenVersions) {
  Create();
  for (int version = 1; version <= 20; ++version) {
    DataFile file = File(std::to_string(version));
    if (version > 10) file.size = 64 << 20;
    Append(std::move(file));
  }
  const std::vector<Checkpoint> checkpoints = ListLog(folder).checkpoints;
  ASSERT_EQ(checkpoints.size(), 1);
  EXPECT_EQ(checkpoints[0].version, 20);
}

TEST_F(ReplayTest, TheCheckpointHintIsOnlyAHint) {
  MakeHistory();
  for (const char* hint :
       {"", "{\"vers", "{\"version\":3}", "{\"version\":5}", "{\"version\":99}"}) {
    Overwrite(LastCheckpointPath(folder), hint);
    ExpectWholeHistory();
  }
}

TEST_F(ReplayTest, DamagedAndIncompleteCheckpointsAreBypassed) {
  MakeHistory();
  Overwrite(folder.log() + "/00000000000000000007.checkpoint.0000000001.0000000002.parquet", "x");
  Overwrite(ClassicCheckpointPath(folder, 6), "PAR1 torn");
  ExpectWholeHistory();
  Overwrite(ClassicCheckpointPath(folder, 3), "");
  ExpectWholeHistory();

  Delete(CommitPath(folder, 0));
  EXPECT_NE(ReopeningError().find("6.checkpoint.parquet"), std::string::npos);
}

TEST_F(ReplayTest, AGapOrATornCommitIsAnErrorThatNamesTheFile) {
  MakeHistory();
  Append(File("8"));
  for (const char* text : {"", "{\"add\":{\"path\":\"x", "{\"add\":{}}", "[]", "{} {}"}) {
    Overwrite(CommitPath(folder, 7), text);
    EXPECT_NE(ReopeningError().find(CommitPath(folder, 7)), std::string::npos) << text;
  }
  Delete(CommitPath(folder, 7));
  EXPECT_NE(ReopeningError().find(CommitPath(folder, 7)), std::string::npos);
}

TEST_F(ReplayTest, AnOpenTableNoticesAGapThatCameQuickly) {
  Create();
  for (const int64_t last : {0, 400}) {
    FillLogTo(last);
    for (const int64_t width : {1, 3, 20}) {
      table->Latest(workers);
      const std::string stray = CommitPath(folder, last + width + 1);
      Overwrite(stray, SpellActions({.adds = {File("a")}}));
      DateLogFolder(last, std::chrono::milliseconds(width));
      EXPECT_EQ(ErrorClassOf([&] { table->Latest(workers); }), "DELTA_VERSIONS_NOT_CONTIGUOUS");
      Delete(stray);
    }
  }
}

TEST_F(ReplayTest, ALongLogThatIsOpenIsNotListed) {
  Create();
  FillLogTo(400);
  table->Latest(workers);
  DateLogFolder(400, std::chrono::milliseconds(10));
  int listings = 0;
  store->before = [&](std::string_view call, const std::string& path) {
    listings += call == "List" && path == folder.log();
  };
  EXPECT_EQ(Append(File("a"))->version(), 401);
  EXPECT_EQ(listings, 0);
}

TEST_F(ReplayTest, AnOpenTableIsNotLeftBehindByACleanUp) {
  Table watcher(folder);
  Create(Properties{{"delta.checkpointInterval", "6"}});
  watcher.Latest(workers);
  for (int version = 1; version <= 6; ++version) {
    Append(File(std::to_string(version)));
  }
  store->before = [&](std::string_view call, const std::string& path) {
    if (call != "Read" || path != CommitPath(folder, 1)) return;
    for (int version = 0; version < 6; ++version) {
      std::filesystem::remove(CommitPath(folder, version));
    }
  };
  EXPECT_EQ(watcher.Latest(workers)->version(), 6);
}

TEST_F(ReplayTest, AnOpenTableNoticesThatItWasMadeAgain) {
  Table watcher(folder);
  Create();
  Append(File("old"));
  EXPECT_EQ(PathsOf(watcher.Latest(workers)->Files()), Names{"old"});

  store->DeleteFolder(folder.root());
  Create();
  Append(File("new"));
  EXPECT_EQ(PathsOf(watcher.Latest(workers)->Files()), Names{"new"});
}

TEST_F(ReplayTest, ACompactionStandsInForItsCommits) {
  Create();
  Append(File("a"));
  Append(File("b"));
  Remove(File("a"));
  Overwrite(CompactionPath(folder, 1, 2), SpellActions({.adds = {File("a"), File("b")}}));
  Delete(CommitPath(folder, 2));
  EXPECT_EQ(PathsOf(Reopen()->Files()), Names{"b"});
}

TEST_F(ReplayTest, ACompactionThatContradictsItselfIsNeverBelieved) {
  Create();
  Append(File("a"));
  Remove(File("a"));
  Append(File("b"));
  Overwrite(CompactionPath(folder, 1, 2),
            SpellActions({.adds = {File("a")}, .removes = {{File("a")}}}));
  EXPECT_EQ(PathsOf(Reopen()->Files()), Names{"b"});

  Delete(CommitPath(folder, 2));
  EXPECT_NE(ReopeningError().find("compacted.json"), std::string::npos);
}

TEST_F(ReplayTest, WritersMayEscapeOnePathDifferently) {
  Create();
  Append(File("file:///data/a%20b%3Dc"));
  EXPECT_TRUE(Remove(File("/data/a b=c"))->Files().empty());
}

TEST_F(ReplayTest, CleanUpStopsAtTheLastExpiredCheckpoint) {
  MakeHistory();
  for (int version = 0; version <= 5; ++version) {
    Age(version, 40);
  }
  table = std::make_shared<Table>(folder);
  Append(File("8"));
  Append(File("9"));

  EXPECT_FALSE(Exists(CommitPath(folder, 2)));
  EXPECT_TRUE(Exists(CommitPath(folder, 3)));
  EXPECT_EQ(table->At(3, workers)->Files().size(), 3);
  EXPECT_EQ(ErrorClassOf([&] { table->At(2, workers); }), "DELTA_VERSION_NOT_FOUND");
  EXPECT_EQ(History(Reopen()).first_version(), 3);
}

TEST_F(ReplayTest, CleanUpKeepsTheCommitsOfADamagedCheckpoint) {
  MakeHistory();
  for (int version = 0; version <= 5; ++version) {
    Age(version, 40);
  }
  Overwrite(ClassicCheckpointPath(folder, 3), "damaged");
  table = std::make_shared<Table>(folder);
  Append(File("8"));
  Append(File("9"));
  EXPECT_EQ(table->At(4, workers)->Files().size(), 4);
}

TEST_F(ReplayTest, ATimeOutsideTheHistoryIsAnError) {
  MakeHistory();
  const History history(Reopen());
  EXPECT_EQ(history.VersionAt(history.TimeOf(4)), 4);
  EXPECT_EQ(history.VersionAt(history.TimeOf(5) - 1), 4);
  EXPECT_EQ(ErrorClassOf([&] { history.VersionAt(history.TimeOf(0) - 1); }),
            "DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION");
  EXPECT_EQ(ErrorClassOf([&] { history.VersionAt(history.TimeOf(7) + 1); }),
            "DELTA_TIMESTAMP_GREATER_THAN_COMMIT");
}

TEST_F(ReplayTest, UnknownFeaturesAreRefusedByName) {
  Create();
  Overwrite(CommitPath(folder, 1), SpellActions({.protocol = Protocol{1, 7, {}, {"levitation"}}}));
  EXPECT_EQ(Reopen()->version(), 1);
  EXPECT_EQ(ErrorClassOf([&] { Begin(); }), "DELTA_UNSUPPORTED_FEATURES_FOR_WRITE");

  Overwrite(CommitPath(folder, 2),
            SpellActions({.protocol = Protocol{3, 7, {"levitation"}, {"levitation"}}}));
  EXPECT_NE(ReopeningError().find("levitation"), std::string::npos);
}

// VACUUM compares these paths with those of a listing.
TEST_F(ReplayTest, AFileInTheTableHasOnePathUnderEveryScheme) {
  const TableFolder remote(store, "s3://lake/table");
  for (const char* uri : {"p=1/x", "s3://lake/table/p=1/x", "s3a://lake/table/p=1/x"}) {
    EXPECT_EQ(remote.Locate(uri), "s3://lake/table/p=1/x");
  }
}

TEST_F(ReplayTest, ALogCannotLeadOutsideTheAllowedFolders) {
  const auto allowed = std::make_shared<AllowedFolders>();
  allowed->Add("/lake/source/");
  const TableFolder clone(store, "/lake/clone", allowed);

  EXPECT_EQ(clone.Resolve("a%3Db/./c%2520.parquet"), "/lake/clone/a=b/c%20.parquet");
  EXPECT_EQ(clone.Resolve("file:/lake/source/x"), "/lake/source/x");
  for (const char* uri : {"../secret", "%2E%2E/secret", "/lake/source2/x", "/lake/source/../x",
                          "s3://bucket/lake/clone/x", "file://host/lake/clone/x", "a%00b"}) {
    EXPECT_EQ(ErrorClassOf([&] { clone.Resolve(uri); }), "DELTA_PATH_NOT_ALLOWED") << uri;
  }
}

}  // namespace
}  // namespace bayou::delta
