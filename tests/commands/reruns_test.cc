// What a statement does after it has lost a race.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "commands/execute.h"
#include "engine/collect.h"
#include "sql/parser.h"
#include "support/error_class.h"
#include "support/faulty_store.h"
#include "support/scratch_folder.h"

namespace bayou::commands {
namespace {

using testing::ErrorClassOf;

class RerunsTest : public ::testing::Test {
 protected:
  static Outcome Sql(SessionState& session, const std::string& text) {
    return Execute(session, sql::ParseStatement(text, {}), {}, /*fingerprint=*/0);
  }

  void SetUp() override {
    Sql(ours, "CREATE TABLE t AS SELECT 1 AS k, 0L AS n");
    Sql(ours, "INSERT INTO t VALUES (2, 10)");
    Sql(ours, "CREATE TABLE other AS SELECT 1 AS k, 10L AS n");
    Sql(ours, "SET threads = 1");
    Sql(theirs, "SET spark.databricks.delta.retentionDurationCheck.enabled = false");
  }

  // Runs `loser`, and `winners` just before it first makes `call` on a path that ends in `suffix`.
  std::string Race(const std::string& loser, std::vector<std::string> winners,
                   std::string_view call = "PutIfAbsent", std::string_view suffix = ".json") {
    store->before = [&](std::string_view made, const std::string& path) {
      if (made != call || !path.ends_with(suffix)) return;
      for (const std::string& winner : std::exchange(winners, {})) {
        Sql(theirs, winner);
      }
    };
    std::string error_class = ErrorClassOf([&] { Sql(ours, loser); });
    store->before = [](auto, auto&) {};
    EXPECT_TRUE(winners.empty());
    return error_class;
  }

  int64_t ValueOfKeyOne() {
    const Resources resources = ours.resources();
    store::Spool spool(resources.spool_budget, "");
    const auto parts =
        engine::Collect(*resources.database, Sql(ours, kValue).query, spool, *ours.StartWorkers());
    return std::get<int64_t>(parts.at(0).Load()->columns[0].ValueAt(0));
  }

  static std::string AddFrom(const std::string& source) {
    return "MERGE INTO t USING (" + source +
           ") s ON t.k = s.k WHEN MATCHED THEN UPDATE SET n = t.n + s.n";
  }

  static constexpr char kValue[] = "SELECT n FROM t WHERE k = 1";
  static constexpr char kIncrement[] = "UPDATE t SET n = n + 1 WHERE k = 1";

  testing::ScratchFolder scratch;
  std::shared_ptr<testing::FaultyStore> store = std::make_shared<testing::FaultyStore>();
  SessionState ours{store, scratch / "warehouse", {}};
  SessionState theirs{store::MakeLocalStore(), scratch / "warehouse", {}};
};

TEST_F(RerunsTest, ASpooledSourceIsNotComputedAgain) {
  EXPECT_EQ(Race(AddFrom("SELECT k, sum(n) n FROM other GROUP BY k"),
                 {kIncrement, "UPDATE other SET n = 500"}),
            "no error");
  EXPECT_EQ(ValueOfKeyOne(), 11);
}

TEST_F(RerunsTest, ASourceThatReadsTheTargetIsComputedAgain) {
  Sql(ours, "CREATE TEMPORARY VIEW v AS SELECT 1 k, sum(n) n FROM t WHERE k = 2");
  EXPECT_EQ(Race(AddFrom("SELECT * FROM v"), {"UPDATE t SET n = 500 WHERE k = 2"}), "no error");
  EXPECT_EQ(ValueOfKeyOne(), 500);
}

TEST_F(RerunsTest, NotExistsSeesNoFileWhoseKeysItHasNotLookedUp) {
  const std::string inbox = scratch / "inbox";
  store->CreateFolder(inbox);
  store->Put(inbox + "/a.csv", AsBytes("k,n\n3,0\n"));
  store->before = [&](std::string_view call, const std::string& path) {
    if (call != "Open" || !path.ends_with("a.csv")) return;
    store::MakeLocalStore()->Put(inbox + "/b.csv", AsBytes("k,n\n1,7\n"));
  };
  Sql(ours, "INSERT INTO t SELECT * FROM read_files('" + inbox +
                "') s WHERE NOT EXISTS (SELECT 1 FROM t WHERE t.k = s.k)");
  Sql(ours, "CREATE OR REPLACE TABLE t AS SELECT k, count(*) n FROM t GROUP BY k");
  EXPECT_EQ(ValueOfKeyOne(), 1);
}

TEST_F(RerunsTest, TheLastAttemptRaisesDeltasError) {
  Sql(ours, "SET max_attempts = 1");
  EXPECT_EQ(Race(kIncrement, {"INSERT INTO t VALUES (1, 0)"}), "DELTA_CONCURRENT_APPEND");
  EXPECT_EQ(Race(kIncrement, {"DELETE FROM t WHERE k = 1"}), "DELTA_CONCURRENT_DELETE_READ");
}

TEST_F(RerunsTest, ALossToOptimizeDoesNotCount) {
  Sql(ours, "SET max_attempts = 1");
  EXPECT_EQ(Race(kIncrement, {"OPTIMIZE t"}), "no error");
  EXPECT_EQ(ValueOfKeyOne(), 1);
}

TEST_F(RerunsTest, AFileThatVacuumTookIsALostRace) {
  EXPECT_EQ(Race(kIncrement, {"OPTIMIZE t", "VACUUM t RETAIN 0 HOURS"}, "Open", ".parquet"),
            "no error");
  EXPECT_EQ(ValueOfKeyOne(), 1);
}

TEST_F(RerunsTest, VacuumSparesWhatAConcurrentRestoreBringsBack) {
  Sql(ours, kIncrement);
  Sql(ours, "SET spark.databricks.delta.retentionDurationCheck.enabled = false");
  EXPECT_EQ(Race("VACUUM t RETAIN 0 HOURS", {"RESTORE t TO VERSION AS OF 1"}), "no error");
  EXPECT_EQ(ValueOfKeyOne(), 0);
}

}  // namespace
}  // namespace bayou::commands
