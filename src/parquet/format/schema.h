// A Parquet schema, with its lists and maps reduced to one form.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace bayou::parquet {

class ThriftReader;
class ThriftWriter;

enum class PhysicalType : uint8_t {
  kBoolean,
  kInt32,
  kInt64,
  kInt96,
  kFloat,
  kDouble,
  kByteArray,
  kFixedLenByteArray,
};

// A logical type, or the converted type that stands for it.
enum class Annotation : uint8_t {
  kNone,
  kString,
  kInteger,
  kDecimal,
  kDate,
  kTimestamp,
  kAlwaysNull,
  kList,
  kMap,
  kVariant,
  kOther,
};

// The numbers are the field ids of Parquet's TimeUnit.
enum class TimeUnit : uint8_t { kMillis = 1, kMicros = 2, kNanos = 3 };

// How the values of a leaf are stored.
struct Storage {
  // The bytes of one value in memory, or 0 for BYTE_ARRAY. A boolean takes one.
  size_t width() const;

  PhysicalType type = PhysicalType::kBoolean;
  Annotation annotation = Annotation::kNone;
  int32_t length = 0;     // Of FIXED_LEN_BYTE_ARRAY.
  int32_t precision = 0;  // The digits of kDecimal, or the bits of kInteger.
  int32_t scale = 0;
  bool is_signed = true;
  bool is_utc = true;
  TimeUnit unit = TimeUnit::kMicros;
};

// Where a node stands among the levels of the leaves below it.
struct Levels {
  // Those of a child of a struct, which must be the node that has these.
  Levels OfField(bool optional) const {
    return {static_cast<uint8_t>(definition + optional), repetition, slot};
  }
  // Those of the repeated group within a list or a map.
  Levels OfEntries() const {
    const auto inner = static_cast<uint8_t>(definition + 1);
    return {inner, static_cast<uint8_t>(repetition + 1), inner};
  }

  uint8_t definition = 0;  // From this definition level on, the node is not NULL.
  uint8_t repetition = 0;  // The lists and maps around it.
  uint8_t slot = 0;        // From this definition level on, the innermost of those has an element.
};

struct Node {
  enum class Kind : uint8_t { kLeaf, kStruct, kVariant, kList, kMap };

  // Levels are bytes, and a list takes two.
  static constexpr int kMaxDepth = 120;

  bool is_repeated() const { return kind == Kind::kList || kind == Kind::kMap; }

  Kind kind = Kind::kLeaf;
  std::string name;
  std::optional<int32_t> id;
  bool optional = false;
  Levels levels;
  Storage storage;  // Of a leaf.
  // The leaves below, numbered like the column chunks of a row group.
  size_t first_leaf = 0;
  size_t leaf_count = 0;
  // A list's element, a map's key and perhaps its value, or the fields of anything else.
  std::vector<Node> children;
};

// In the order of their numbers.
std::vector<const Node*> LeavesOf(const Node& node);

// Reads a footer's list of SchemaElement, and returns the root.
Node ReadSchema(ThriftReader& in);

// Writes that list as the field `id`, with the standard forms of lists and maps.
void WriteSchema(const Node& root, int id, ThriftWriter& out);

// The name that WriteSchema gives to the repeated group within a list or a map.
const char* RepeatedGroupName(const Node& node);

}  // namespace bayou::parquet
