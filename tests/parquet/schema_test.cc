// The backward-compatibility rules of Parquet's LogicalTypes.md.

#include "parquet/format/schema.h"

#include <gtest/gtest.h>

#include "parquet/format/schema_element.h"
#include "parquet/read/inference.h"

namespace bayou::parquet {
namespace {

using enum Repetition;

SchemaElement Int(Repetition repetition, std::string_view name) {
  return {
      .name = name, .repetition = repetition, .is_group = false, .storage = {PhysicalType::kInt32}};
}

SchemaElement Group(Repetition repetition, std::string_view name, int children,
                    Annotation annotation = Annotation::kNone) {
  return {.name = name,
          .repetition = repetition,
          .child_count = children,
          .storage = {.annotation = annotation}};
}

// The type of the one column that `elements` describe, and the levels of its last leaf.
std::string Describe(const std::vector<SchemaElement>& elements) {
  Buffer bytes;
  ThriftWriter out(bytes);
  out.Struct(ThriftWriter::kElement, [&] {
    out.List(1, ThriftType::kStruct, elements.size() + 1);
    Group(kRequired, "root", 1).Write(out);
    for (const SchemaElement& element : elements) {
      element.Write(out);
    }
  });

  Node root;
  ThriftReader in(bytes.bytes());
  in.Struct([&](int /*id*/) { root = ReadSchema(in); });
  const Levels levels = LeavesOf(root).back()->levels;
  return InferFields(root)[0].type.ToString() + " " + std::to_string(levels.definition) + " " +
         std::to_string(levels.repetition);
}

TEST(SchemaTest, LegacyListsFindTheirElement) {
  const SchemaElement list = Group(kOptional, "my", 1, Annotation::kList);
  const SchemaElement a = Int(kRequired, "a");
  EXPECT_EQ(Describe({Int(kRepeated, "a")}), "array<int> 1 1");
  EXPECT_EQ(Describe({list, Int(kRepeated, "a")}), "array<int> 2 1");
  EXPECT_EQ(Describe({list, Group(kRepeated, "e", 2), a, Int(kOptional, "b")}),
            "array<struct<a:int,b:int>> 3 1");
  EXPECT_EQ(Describe({list, Group(kRepeated, "array", 1, Annotation::kList), Int(kRepeated, "a")}),
            "array<array<int>> 3 2");
  EXPECT_EQ(Describe({list, Group(kRepeated, "array", 1), a}), "array<struct<a:int>> 2 1");
  EXPECT_EQ(Describe({list, Group(kRepeated, "my_tuple", 1), a}), "array<struct<a:int>> 2 1");
  EXPECT_EQ(Describe({list, Group(kRepeated, "bag", 1), Int(kOptional, "a")}), "array<int> 3 1");
}

TEST(SchemaTest, AMapGoesByPositionAndNotByName) {
  EXPECT_EQ(Describe({Group(kOptional, "my", 1, Annotation::kMap),
                      Group(kRepeated, "map", 2, Annotation::kMap), Int(kRequired, "k"),
                      Int(kOptional, "v")}),
            "map<int,int> 3 1");
}

TEST(SchemaTest, NestingPastTheLimitIsRefused) {
  std::vector<SchemaElement> elements(100'000, Group(kOptional, "s", 1));
  elements.push_back(Int(kOptional, "a"));
  EXPECT_THROW(Describe(elements), FileFault);
}

}  // namespace
}  // namespace bayou::parquet
