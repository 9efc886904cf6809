#include "commands/state/state.h"

#include <filesystem>
#include <fstream>
#include <map>
#include <random>

#include <gtest/gtest.h>

#include "commands/execute.h"
#include "delta/conflicts.h"
#include "sql/parser.h"
#include "store/local_store.h"
#include "support/error_class.h"
#include "support/scratch_folder.h"

namespace bayou::commands::state {
namespace {

using Entries = std::map<std::string, int64_t>;

const Layout kLayout = {{{"path", TypeId::kString}, {"size", TypeId::kLong}}};

// A write to the table `t`, with one of its states open.
struct Writer {
  Writer(SessionState& session, const std::string& name)
      : context(session), write(context, context.RequireTable(ast::Name{"t"})), state(write, name) {
    state.SetLayout(kLayout);
  }

  void Put(const Entries& entries) {
    Rows rows(kLayout.schema);
    for (const auto& [path, size] : entries) {
      rows.Add({path, size});
    }
    state.Put(std::move(rows.batch));
  }

  void Commit() {
    state.Save();
    write.Commit("WRITE", {}, {}, 0);
  }

  Context context;
  TableWrite write;
  State state;
};

Entries ToEntries(const Batch& rows) {
  Entries entries;
  for (size_t row = 0; row < rows.size; ++row) {
    const int64_t size = std::get<int64_t>(rows.columns[1].ValueAt(row));
    EXPECT_TRUE(entries.emplace(rows.columns[0].StringAt(row), size).second);
  }
  return entries;
}

class StateTest : public ::testing::Test {
 protected:
  StateTest() { Sql("CREATE TABLE t (id INT)"); }

  void Sql(const std::string& text) { Execute(session_, sql::ParseStatement(text, {}), {}, 0); }

  void Save(const Entries& entries) {
    Writer writer(session_, "a");
    writer.Put(entries);
    writer.Commit();
  }

  Entries Stored() {
    Writer writer(session_, "a");
    return ToEntries(writer.context.Fetch("SELECT * FROM " + writer.state.Scan(), kLayout.schema));
  }

  StateFolder Folder() { return {Writer(session_, "b").write.transaction().folder(), "a"}; }

  testing::ScratchFolder warehouse_;
  SessionState session_{store::MakeLocalStore(), warehouse_.path(), {}};
};

TEST_F(StateTest, NewestRowOfEachKeyCountsAndLayersStayFew) {
  std::mt19937 random(1);
  Entries model;
  for (int64_t batch = 0; batch < 25; ++batch) {
    Entries entries;
    for (size_t count = 1 + random() % 900; entries.size() < count;) {
      entries[std::to_string(random() % 20'000)] = batch;
    }
    Writer writer(session_, "a");
    Rows keys({kLayout.schema[0]});
    Entries known;
    for (const auto& [path, size] : entries) {
      keys.Add({path});
      if (model.contains(path)) known[path] = model[path];
      model[path] = size;
    }
    EXPECT_EQ(ToEntries(writer.state.Find(keys.batch)), known);
    writer.Put(entries);
    writer.Commit();

    const int64_t number = *CommittedNumber(*Writer(session_, "a").write.table().snapshot, "a");
    EXPECT_LE(Folder().Read(number)->layers.size(), 4);
  }
  EXPECT_EQ(Stored(), model);
}

TEST_F(StateTest, OnlyWritersOfOneStateConflict) {
  Writer first(session_, "a");
  Writer second(session_, "a");
  Writer other(session_, "b");
  for (Writer* writer : {&first, &second, &other}) {
    writer->state.SetHeader({{"by", writer == &first ? "first" : "later"}});
  }
  first.Commit();
  EXPECT_THROW(second.Commit(), delta::Conflict);
  other.Commit();
  EXPECT_EQ(Writer(session_, "a").state.header().at("by"), "first");
  EXPECT_EQ(Writer(session_, "b").state.header().at("by"), "later");
}

TEST_F(StateTest, FilesOfAKilledWriterAreNoState) {
  {
    Writer killed(session_, "a");
    killed.Put({{"x", 1}});
    killed.state.Save();
    killed.write.upload().Keep();
  }
  std::ofstream(Folder().ManifestPath(7)) << "{\"formatVers";
  Sql("INSERT INTO t VALUES (1)");
  EXPECT_EQ(Stored(), Entries());
}

TEST_F(StateTest, FollowsRestoreAndTruncate) {
  Save({{"x", 1}});
  Save({{"y", 2}});
  Sql("RESTORE t VERSION AS OF 1");
  EXPECT_EQ(Stored(), (Entries{{"x", 1}}));
  Sql("TRUNCATE TABLE t");
  EXPECT_EQ(Stored(), Entries());
  Sql("RESTORE t VERSION AS OF 2");
  EXPECT_EQ(Stored(), (Entries{{"x", 1}, {"y", 2}}));
  Sql("RESTORE t VERSION AS OF 0");
  EXPECT_EQ(Stored(), Entries());
}

TEST_F(StateTest, ReplacedRowsPutItInDoubtUntilTheUserDecides) {
  Save({{"x", 1}});
  Sql("CREATE OR REPLACE TABLE t AS SELECT 1 AS id");
  EXPECT_EQ(testing::ErrorClassOf([&] { Stored(); }), "STATE_OUT_OF_STEP");
  Sql("ALTER TABLE t KEEP STATE");
  EXPECT_EQ(Stored(), (Entries{{"x", 1}}));
  Sql("ALTER TABLE t RESET STATE 'a'");
  EXPECT_EQ(Stored(), Entries());
}

TEST_F(StateTest, VacuumLeavesOnlyTheCurrentFiles) {
  Save({{"x", 1}});
  Save({{"y", 2}});
  const auto count = [&] {
    return std::ranges::distance(std::filesystem::directory_iterator(Folder().path()));
  };
  Sql("VACUUM t");
  EXPECT_EQ(count(), 4);
  Sql("SET spark.databricks.delta.retentionDurationCheck.enabled = false");
  Sql("VACUUM t RETAIN 0 HOURS");
  EXPECT_EQ(count(), 2);
  EXPECT_EQ(Stored(), (Entries{{"x", 1}, {"y", 2}}));
}

TEST_F(StateTest, NewerFormatIsRefused) {
  Save({{"x", 1}});
  const int64_t number = *CommittedNumber(*Writer(session_, "a").write.table().snapshot, "a");
  std::ofstream(Folder().ManifestPath(number)) << R"({"formatVersion":2})";
  EXPECT_EQ(testing::ErrorClassOf([&] { Stored(); }), "STATE_UNREADABLE");
}

}  // namespace
}  // namespace bayou::commands::state
