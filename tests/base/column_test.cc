#include "base/column.h"

#include <vector>

#include <gtest/gtest.h>

namespace bayou {
namespace {

// [["a", NULL], NULL, [], ["bc"]]
Column Lists() {
  Column lists(DataType::Array(TypeId::kString));
  const auto add = [&](const std::vector<Value>& elements) {
    for (const Value& element : elements) {
      lists.children[0].Append(element);
    }
    lists.offsets.AppendValue(CheckedOffset(lists.children[0].size));
    lists.AppendNullFlags(nullptr, 1);
  };
  add({"a", {}});
  lists.AppendNulls(1);
  add({});
  add({"bc"});
  return lists;
}

TEST(ColumnTest, RangesAndChosenRowsKeepNestedValues) {
  const Column lists = Lists();
  Column copy(lists.type);
  copy.AppendRange(lists, 1, 3);
  copy.AppendRows(lists, std::vector<uint32_t>{3, 0});

  const std::vector<size_t> origins = {1, 2, 3, 3, 0};
  ASSERT_EQ(copy.size, origins.size());
  for (size_t row = 0; row < copy.size; ++row) {
    for (size_t origin = 0; origin < lists.size; ++origin) {
      EXPECT_EQ(Identical(copy, row, lists, origin), origin == origins[row]);
    }
  }
}

TEST(ColumnTest, TheSignOfZeroMakesValuesDiffer) {
  Column numbers(TypeId::kDouble);
  numbers.Append(0.0);
  numbers.Append(-0.0);
  EXPECT_FALSE(Identical(numbers, 0, numbers, 1));
  EXPECT_TRUE(Compare(numbers.ValueAt(0), numbers.ValueAt(1)) == 0);
}

}  // namespace
}  // namespace bayou
