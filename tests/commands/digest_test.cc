#include "commands/cdc/digest.h"

#include <array>

#include <gtest/gtest.h>

namespace bayou::commands::cdc {
namespace {

Digest DigestOf(const DataType& type, const Value& value, size_t number = 0) {
  const Column column = Column::Repeat(type, value, 1);
  Digester digester;
  digester.Add(number, {&column});
  return digester.Finish();
}

TEST(DigestTest, SipHashGivesItsReferenceVector) {
  const Digest digest = SipHash({});
  EXPECT_EQ(static_cast<uint64_t>(digest.low), 0xe6a825ba047f81a3);
  EXPECT_EQ(static_cast<uint64_t>(digest.high), 0x930255c71472f66d);
}

// States on disk hold these digests.
TEST(DigestTest, ANumberIsItsColumnItsScaleAndEightBytes) {
  const std::array<uint8_t, 10> bytes = {1, 0, 7};
  EXPECT_EQ(DigestOf(TypeId::kLong, int64_t{7}), SipHash(bytes));
}

TEST(DigestTest, WideningChangesNoDigest) {
  const Digest seven = DigestOf(TypeId::kByte, int64_t{7});
  EXPECT_EQ(DigestOf(TypeId::kLong, int64_t{7}), seven);
  EXPECT_EQ(DigestOf(TypeId::kDouble, 7.0), seven);
  EXPECT_EQ(DigestOf(DataType::Decimal(30, 2), Int128{700}), seven);
  EXPECT_EQ(DigestOf(DataType::Decimal(4, 1), Int128{75}),
            DigestOf(DataType::Decimal(30, 3), Int128{7500}));
  EXPECT_EQ(DigestOf(TypeId::kDate, int64_t{1}),
            DigestOf(TypeId::kTimestampNtz, int64_t{86'400'000'000}));
}

TEST(DigestTest, ColumnsAndEmptyValuesCount) {
  EXPECT_NE(DigestOf(TypeId::kString, "a", 0), DigestOf(TypeId::kString, "a", 1));
  EXPECT_NE(DigestOf(TypeId::kString, ""), DigestOf(TypeId::kString, {}));
  EXPECT_NE(DigestOf(DataType::Decimal(4, 1), Int128{75}), DigestOf(TypeId::kLong, int64_t{75}));
}

}  // namespace
}  // namespace bayou::commands::cdc
