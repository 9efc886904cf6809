#include <optional>
#include <string>

#include <gtest/gtest.h>

#include "parquet/format/compression.h"
#include "parquet/format/snappy_decoder.h"
#include "parquet/model.h"

namespace bayou::testing {
namespace {

using namespace std::string_literals;

std::optional<std::string> Decode(std::string_view stream, size_t size) {
  Buffer input;
  input.Append(AsBytes(stream));
  Buffer out(size);
  if (!parquet::DecodeSnappy(input.bytes(), out.As<uint8_t>())) return std::nullopt;
  return std::string(AsText(out.bytes()));
}

// Noise, and repeats of every length from near and far.
std::string RandomText(Generator& random) {
  std::string text = "x";
  for (const size_t size = random.Below(size_t{2} << random.Below(18)); text.size() < size;) {
    const bool repeats = random.Percent(60);
    const size_t offset = 1 + random.Below(std::min(text.size(), size_t{2} << random.Below(16)));
    for (size_t length = random.Below(size_t{2} << random.Below(9)); length > 0; --length) {
      text += repeats ? text[text.size() - offset] : static_cast<char>(random.Below(256));
    }
  }
  return text;
}

TEST(SnappyDecoderTest, DecodesWhatTheLibraryEncodes) {
  Generator random(1);
  Buffer stream;
  for (int i = 0; i < 300; ++i) {
    const std::string text = RandomText(random);
    parquet::Compressor().Compress(parquet::Codec::kSnappy, AsBytes(text), stream);
    ASSERT_EQ(Decode(AsText(stream.bytes()), text.size()), text);
    ASSERT_EQ(Decode(AsText(stream.bytes().first(stream.size() - 1)), text.size()), std::nullopt);
  }
}

TEST(SnappyDecoderTest, DecodesFormsThatTheLibraryNeverWrites) {
  // A literal whose length takes four bytes, then a copy whose offset does.
  EXPECT_EQ(Decode("\x07\xFC\x01\0\0\0xy\x13\x02\0\0\0"s, 7), "xyxyxyx");
}

TEST(SnappyDecoderTest, RefusesCopiesFromOutsideAndWrongSizes) {
  EXPECT_EQ(Decode("\x06\x04xy\x01\x02"s, 6), "xyxyxy");
  EXPECT_EQ(Decode("\x06\x04xy\x01\x03"s, 6), std::nullopt);
  EXPECT_EQ(Decode("\x06\x04xy\x01\x00"s, 6), std::nullopt);
  EXPECT_EQ(Decode("\x05\x04xy\x01\x02"s, 5), std::nullopt);
  EXPECT_EQ(Decode("\x07\x04xy\x01\x02"s, 7), std::nullopt);
}

}  // namespace
}  // namespace bayou::testing
