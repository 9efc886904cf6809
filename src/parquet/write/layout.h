#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/predicate.h"
#include "base/type.h"
#include "parquet/format/leaf_statistics.h"
#include "parquet/format/schema.h"

namespace bayou::parquet {

class SourceFile;

struct OutputLeaf {
  // Delta's statistics stop at an array, a map or a variant, and hold only its count of NULLs.
  enum class Tracking : uint8_t {
    kBounds,   // The leaf is a column by itself.
    kLevels,   // It is the first leaf of such a column.
    kNothing,  // It is a later one.
  };

  // Adds what is tracked of `entries`. Of dictionary indices, only the levels count.
  void Measure(const Entries& entries, LeafStatistics& statistics) const;
  void MeasureValues(const Values& values, LeafStatistics& statistics) const;

  Storage storage;
  Levels levels;
  DataType type;
  std::vector<std::string> path;  // Parquet's path_in_schema.
  Tracking tracking = Tracking::kBounds;
  // The column is this many parts of `path`, and is NULL below this definition level.
  size_t column_depth = 0;
  uint8_t column_definition = 0;
  // The leaf of the old file whose pages can stand for this one's as they are, if any.
  const Node* origin = nullptr;
};

// The Parquet schema of a new file.
struct Layout {
  enum class Form : uint8_t {
    kLikeOld,   // It keeps the old file's choices wherever they suit the schema.
    kStandard,  // It is the same as without an old file, but for the leaves' origins.
  };

  explicit Layout(Schema schema, const SourceFile* old = nullptr, Form form = Form::kLikeOld);

  std::span<const OutputLeaf> LeavesOf(const Node& node) const {
    return std::span(leaves).subspan(node.first_leaf, node.leaf_count);
  }

  Schema schema;
  Node root;  // Has a child for each field that IsStored.
  std::vector<OutputLeaf> leaves;
};

// Void fields are left out, except where an array, a map or a struct would have no leaf.
bool IsStored(const Field& field, const DataType& parent);
inline bool IsStored(const Field& column) { return column.type.id() != TypeId::kVoid; }

}  // namespace bayou::parquet
