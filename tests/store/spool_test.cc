#include "store/spool.h"

#include <filesystem>

#include <gtest/gtest.h>

#include "support/scratch_folder.h"

namespace bayou::store {
namespace {

Batch Words(const std::string& word) {
  Batch batch(Schema{{"word", TypeId::kString}});
  batch.columns[0] = Column::Repeat(TypeId::kString, word, 1000);
  batch.columns[0].AppendNulls(1);
  batch.size = 1001;
  return batch;
}

TEST(SpoolTest, RowsBeyondTheBudgetComeBackFromAFileWithoutAName) {
  const testing::ScratchFolder folder;
  const auto budget = std::make_shared<MemoryBudget>(15'000);
  Spool spool(budget, folder.path());
  SpooledBatch held = spool.Put(Words("first"));
  const SpooledBatch spilled = spool.Put(Words("second"));

  EXPECT_EQ(held.Load(), held.Load());
  EXPECT_NE(spilled.Load(), spilled.Load());
  EXPECT_EQ(spilled.Load()->columns[0].StringAt(999), "second");
  EXPECT_TRUE(spilled.Load()->columns[0].IsNull(1000));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));

  EXPECT_FALSE(budget->TryReserve(15'000));
  held = {};
  EXPECT_TRUE(budget->TryReserve(15'000));
}

}  // namespace
}  // namespace bayou::store
