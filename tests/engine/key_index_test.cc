#include "engine/key_index.h"

#include <array>

#include <gtest/gtest.h>

namespace bayou::engine {
namespace {

Column Numbers(const std::vector<int64_t>& numbers) {
  Column column(TypeId::kLong);
  for (const int64_t number : numbers) {
    column.Append(number);
  }
  return column;
}

TEST(KeyIndexTest, TellsApartKeysWithOneHash) {
  // A second part that is the hash of the first cancels it.
  const Column first = Numbers({1, 2, 3});
  KeyIndex::Hits hits;
  KeyIndex({{TypeId::kLong}}, 0).Find(std::array{&first}, hits);
  const Column second = Numbers({hits.hashes.begin(), hits.hashes.end()});

  const Column added_first = Numbers({1, 2});
  const Column added_second = Numbers({hits.hashes.begin(), hits.hashes.begin() + 2});
  KeyIndex index({{TypeId::kLong}, {TypeId::kLong}}, 2);
  ASSERT_TRUE(index.Add(std::array{&added_first, &added_second}));
  index.Find(std::array{&first, &second}, hits);

  ASSERT_EQ(hits.hashes, std::vector(3, hits.hashes[0]));
  ASSERT_EQ(hits.rows, (std::vector<uint32_t>{0, 1}));
  EXPECT_NE(hits.slots[0], hits.slots[1]);
}

}  // namespace
}  // namespace bayou::engine
