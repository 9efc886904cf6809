#include "delta/turn.h"

#include <atomic>
#include <chrono>
#include <filesystem>
#include <thread>

#include "table_fixture.h"

namespace bayou::delta {
namespace {

class TurnTest : public TableFixture {
 protected:
  void SetUp() override {
    Create();
    Append(File("a"));
    store->before = [this](std::string_view call, const std::string& path) {
      if (call == "List" && path == queue) ++looks;
    };
  }

  // A writer that keeps looking at the queue is waiting.
  void AwaitWaiter() {
    for (looks = 0; looks < 3;) {
      std::this_thread::yield();
    }
  }

  const std::string queue = folder.root() + "/_bayou_turns";
  std::atomic<int> looks = 0;
};

TEST_F(TurnTest, TheLoserOfARaceWinsItsRerun) {
  Turn turn;
  Transaction loser = Begin();
  loser.QueueWith(turn);
  loser.ReadFiles({});
  Append(File("b"));
  EXPECT_THROW(Commit(loser), Conflict);

  Transaction rerun = Begin();
  rerun.QueueWith(turn);
  rerun.ReadFiles({});
  std::jthread rival([&] { Append(File("c")); });
  AwaitWaiter();
  EXPECT_EQ(Commit(rerun)->version(), 3);

  rival.join();
  EXPECT_EQ(Reopen()->version(), 4);
  EXPECT_FALSE(Exists(queue));
}

TEST_F(TurnTest, AppendsPassAStatementThatTheyCannotDisturb) {
  Turn turn;
  Transaction optimize = Begin();
  optimize.QueueWith(turn);
  optimize.Remove(File("a"));
  Remove(File("a"));
  EXPECT_THROW(Commit(optimize), Conflict);

  ASSERT_EQ(store->List(queue, "").size(), 1);
  std::thread([&] { EXPECT_EQ(Append(File("b"))->version(), 3); }).join();
}

TEST_F(TurnTest, AStatementDoesNotWaitForTheOneThatRunsIt) {
  Turn outer;
  outer.Take(folder, Hold::kAll);
  EXPECT_EQ(Append(File("b"))->version(), 2);
}

TEST_F(TurnTest, AWaitCanBeCancelled) {
  Turn turn;
  std::thread([&] { turn.Take(folder, Hold::kAll); }).join();
  const std::jthread user([&] {
    AwaitWaiter();
    workers.Cancel();
  });
  EXPECT_EQ(ErrorClassOf([&] { Append(File("b")); }), "OPERATION_CANCELED");
}

TEST_F(TurnTest, OnlyTheTicketsOfTheDeadAreDeleted) {
  const std::string dead = Format("{}/{:020}-{:036}-{:010}.1.all", queue, 1, 0, 0);
  const std::string dead_vacuum = Format("{}/{:020}-{:036}-{:010}.1.restores", queue, 2, 0, 0);
  const std::string other = queue + "/notes.1.all";
  store->CreateFolder(queue);
  for (const std::string& path : {dead, dead_vacuum, other}) {
    Overwrite(path, "");
    std::filesystem::last_write_time(
        path, std::filesystem::file_time_type::clock::now() - std::chrono::hours(1));
  }

  EXPECT_EQ(Append(File("b"))->version(), 2);
  EXPECT_FALSE(Exists(dead));
  EXPECT_FALSE(Exists(dead_vacuum));
  EXPECT_TRUE(Exists(other));
}

}  // namespace
}  // namespace bayou::delta
