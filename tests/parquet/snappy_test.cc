#include <functional>
#include <optional>
#include <string>

#include <gtest/gtest.h>

#include "parquet/format/compression.h"
#include "parquet/format/snappy_boundaries.h"
#include "parquet/format/snappy_decoder.h"
#include "parquet/format/snappy_splice.h"
#include "parquet/memory_file.h"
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

TEST(SnappyBoundariesTest, TheStreamIsRightWhereverTheBoundariesAre) {
  Generator random(3);
  Buffer stream;
  for (int i = 0; i < 200; ++i) {
    Buffer text;
    text.Append(AsBytes(RandomText(random)));
    std::vector<uint32_t> offsets = random.RandomRows(text.size());
    offsets.push_back(text.size());
    parquet::CompressAtBoundaries(text.bytes(), offsets, stream);
    ASSERT_EQ(Decode(AsText(stream.bytes()), text.size()), AsText(text.bytes()));
  }
}

TEST(SnappyBoundariesTest, NoKindOfStringLosesMoreThanAFewPercent) {
  Generator random(4);
  const auto letters = [&](size_t count, std::string_view alphabet = "0123456789abcdef") {
    std::string text;
    while (text.size() < count) {
      text += alphabet[random.Below(alphabet.size())];
    }
    return text;
  };
  const std::function<std::string()> kinds[] = {
      [&] { return letters(32); },
      [&] { return letters(64); },
      [&] { return letters(8 + random.Below(12)); },
      [&] { return letters(20, "0123456789"); },
      [&] { return letters(9) + " sits in the middle " + letters(9); },
      [&] {
        return letters(8) + "-" + letters(4) + "-4" + letters(3) + "-a" + letters(3) + "-" +
               letters(12);
      }};

  for (const auto& kind : kinds) {
    Column column(TypeId::kString);
    Buffer plain;
    while (column.size < 20'000) {
      const std::string value = kind();
      column.Append(value);
      plain.AppendValue<uint32_t>(value.size());
      plain.Append(AsBytes(value));
    }
    Buffer searched;
    parquet::Compressor().Compress(parquet::Codec::kSnappy, plain.bytes(), searched);
    const Schema schema = {{"x", TypeId::kString}};
    const std::string file = WriteFile(schema, BatchOf({column})).bytes;
    EXPECT_LT(file.size(), searched.size() * 106 / 100) << column.StringAt(0);
    ExpectSameRows(OpenBytes(file).Read(schema, {0, 20'000}), BatchOf({column}));
  }
}

// Replaces random stretches of `old` with others, and notes what it keeps.
Buffer RandomlyEdited(Generator& random, std::string_view old,
                      std::vector<parquet::KeptRange>& kept) {
  Buffer text(0);
  const size_t spacing = size_t{4} << random.Below(14);
  for (size_t at = random.Below(3); at < old.size();
       at += random.Below(size_t{2} << random.Below(8))) {
    text.Append(AsBytes(std::string(random.Below(size_t{1} << random.Below(12)), '#')));
    const std::string_view part = old.substr(at, 1 + random.Below(spacing));
    kept.push_back({static_cast<uint32_t>(at), static_cast<uint32_t>(at + part.size()),
                    static_cast<uint32_t>(text.size())});
    text.Append(AsBytes(part));
    at += part.size();
  }
  return text;
}

TEST(SnappySpliceTest, TheSplicedStreamIsThatOfTheNewText) {
  Generator random(2);
  Buffer old_stream;
  Buffer stream;
  for (int i = 0; i < 400; ++i) {
    const std::string old = RandomText(random);
    parquet::Compressor().Compress(parquet::Codec::kSnappy, AsBytes(old), old_stream);
    std::vector<parquet::KeptRange> kept;
    const Buffer text = RandomlyEdited(random, old, kept);
    ASSERT_TRUE(SpliceSnappy(old_stream.bytes(), text.bytes(), kept, 1 << 30, stream));
    ASSERT_EQ(Decode(AsText(stream.bytes()), text.size()), AsText(text.bytes()));
  }
}

TEST(SnappySpliceTest, ACopyOfRemovedBytesBecomesALiteralUnlessThatCostsTooMuch) {
  Buffer old_stream;
  old_stream.Append(
      AsBytes("\x18\x1C"
              "abcdSECR\x01\x08\x11\x04\x01\x04"s));
  Buffer text;
  text.Append(AsBytes("abcdabcdabcdabcd"));
  const parquet::KeptRange kept[] = {{8, 24, 0}};
  Buffer stream;
  ASSERT_TRUE(SpliceSnappy(old_stream.bytes(), text.bytes(), kept, 10, stream));
  EXPECT_EQ(AsText(stream.bytes()),
            "\x10\x0C"
            "abcd\x11\x04\x01\x04"s);

  text.Append(AsBytes(std::string(100, 'x')));
  EXPECT_FALSE(SpliceSnappy(old_stream.bytes(), text.bytes(), kept, 10, stream));
}

}  // namespace
}  // namespace bayou::testing
