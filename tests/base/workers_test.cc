#include "base/workers.h"

#include <atomic>
#include <thread>

#include <gtest/gtest.h>

#include "base/error.h"
#include "support/error_class.h"

namespace bayou {
namespace {

TEST(WorkersTest, NestedLoopsRunEveryTaskOnceWithinTheThreadCount) {
  Workers workers(3);
  std::atomic<int> running = 0;
  std::atomic<int> sum = 0;
  workers.ForEach(5, [&](size_t outer) {
    workers.ForEach(20, [&](size_t inner) {
      EXPECT_LE(++running, 3);
      std::this_thread::yield();
      sum += static_cast<int>(outer * 20 + inner);
      --running;
    });
  });
  EXPECT_EQ(sum, 99 * 100 / 2);
}

TEST(WorkersTest, AFailureOrACancellationReachesTheCaller) {
  Workers workers(2);
  const auto loop = [&] {
    workers.ForEach(10, [](size_t index) {
      if (index == 7) Fail("SEVEN", "No.");
    });
  };
  EXPECT_EQ(testing::ErrorClassOf(loop), "SEVEN");
  workers.Cancel();
  EXPECT_EQ(testing::ErrorClassOf(loop), "OPERATION_CANCELED");
}

}  // namespace
}  // namespace bayou
