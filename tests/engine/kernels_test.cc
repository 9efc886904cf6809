#include "engine/kernels/kernels.h"

#include <random>

#include <gtest/gtest.h>

#include "base/calendar.h"
#include "engine/kernels/decimal.h"
#include "engine/kernels/json_tree.h"
#include "engine/kernels/variant.h"
#include "support/error_class.h"

namespace bayou::engine {
namespace {

Int128 RandomNumber(std::mt19937_64& random, int digits) {
  const UInt128 bits = UInt128{random()} << 64 | random();
  const auto magnitude = static_cast<Int128>(bits % TenTo(1 + static_cast<int>(random() % digits)));
  return random() % 2 == 0 ? magnitude : -magnitude;
}

// Shifting the point makes the products too wide for 128 bits, and must not change their value.
TEST(Decimal, WideProductsAndQuotientsAgreeWithNarrowOnes) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 20'000; ++i) {
    const Int128 left = RandomNumber(random, 18);
    const Int128 right = RandomNumber(random, 18) | 1;
    const int shift = static_cast<int>(random() % 19);
    const Decimal wide_left{left * TenTo(shift), shift + 2};
    const Decimal wide_right{right * TenTo(shift), shift};

    ASSERT_TRUE(Multiply(wide_left, wide_right, DataType::Decimal(38, 0)) ==
                DivideRounding(left * right, 100, Rounding::kHalfUp));
    ASSERT_TRUE(Divide(wide_left, wide_right, DataType::Decimal(38, 20)) ==
                DivideRounding(left * TenTo(18), right, Rounding::kHalfUp));
    ASSERT_TRUE(Remainder(wide_left, wide_right, DataType::Decimal(38, 2)) == left % (right * 100));
    ASSERT_TRUE(Add(wide_left, wide_right, DataType::Decimal(38, 2)) == left + right * 100);
  }
}

TEST(Variant, DamagedBytesAreAnErrorOrAnotherValue) {
  JsonParser parser(JsonParser::Syntax::kStandard);
  Scratch original(TypeId::kVariant);
  SetVariant(*parser.Parse(R"({"a":[1,2.5,1e3,{"b":null}],"é":"text","c":[[],true,70000]})"),
             original.target());

  std::mt19937 random(2);
  int refused = 0;
  for (int i = 0; i < 20'000; ++i) {
    Scratch damaged(TypeId::kVariant);
    for (const size_t field : {0, 1}) {
      std::string bytes(original.cell().field(field).text());
      if (random() % 2 == 0) bytes[random() % bytes.size()] = static_cast<char>(random());
      if (random() % 8 == 0) bytes.resize(random() % bytes.size());
      damaged.target().Field(field).SetText(bytes);
    }
    const std::string error_class = testing::ErrorClassOf([&] {
      const std::string json = Variant(damaged.cell()).ToJson(TimeZone());
      EXPECT_NE(parser.Parse(json), nullptr) << json;
    });
    refused += error_class == "MALFORMED_VARIANT";
    ASSERT_TRUE(error_class == "no error" || error_class == "MALFORMED_VARIANT" ||
                error_class == "UNSUPPORTED_VARIANT_TYPE")
        << error_class;
  }
  EXPECT_GT(refused, 0);
}

TEST(Json, NestingPastTheLimitIsMalformed) {
  JsonParser parser(JsonParser::Syntax::kRelaxed);
  const auto nested = [](size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']');
  };
  EXPECT_NE(parser.Parse(nested(1000)), nullptr);
  EXPECT_EQ(parser.Parse(nested(1001)), nullptr);
  EXPECT_EQ(parser.Parse(nested(1'000'000)), nullptr);
}

TEST(TimeZone, AnIdNamesNoFileOutsideTheDatabase) {
  for (const char* id : {"", "Europe", "Europe/../Asia/Tokyo", "/usr/share/zoneinfo/Asia/Tokyo",
                         "zone.tab", "+19"}) {
    EXPECT_EQ(FindTimeZone(id), nullptr) << id;
  }
  EXPECT_EQ(FindTimeZone("Asia/Tokyo")->OffsetAt(0), 9 * 3600 * kMicrosPerSecond);
}

TEST(TranslateError, KeepsAnErrorThatPassedThroughDuckDbAsText) {
  const Error original("SOME_CLASS.PART", "Two\nlines with [BRACKETS] inside.");
  const Error translated = TranslateError(std::runtime_error(original.what()));
  EXPECT_EQ(translated.error_class(), original.error_class());
  EXPECT_EQ(translated.message(), original.message());
}

}  // namespace
}  // namespace bayou::engine
