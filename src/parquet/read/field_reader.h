#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/column.h"
#include "parquet/read/leaf_reader.h"
#include "parquet/read/source_file.h"

namespace bayou::parquet {

// Assembles a field of any type from the chunks of its leaves in one row group.
class FieldReader {
 public:
  // The next `count` rows; or, if there are `chosen` ones, those and no others.
  struct Rows {
    size_t count = 0;
    std::span<const uint32_t> chosen;
  };

  FieldReader(const SourceFile& file, size_t row_group, const Node& node, const DataType& type);

  // Null if the field is nested.
  LeafReader* leaf() const { return node_.kind == Node::Kind::kLeaf ? leaf_.get() : nullptr; }

  void Skip(size_t rows);
  void Read(const Rows& rows, Column& out);

 private:
  void ReadLeaf(const Rows& rows, Column* out);
  size_t AppendStructs(Column& out);
  size_t AppendCollections(Column& out);

  const Node& node_;
  // The node itself; or, if none of its wanted fields is in the file, any leaf below it.
  std::unique_ptr<LeafReader> leaf_;
  std::vector<std::unique_ptr<FieldReader>> children_;  // Null for what the file lacks.
  LeafReader* guide_ = nullptr;                         // Whose levels give this node's shape.
  Buffer flags_;
};

}  // namespace bayou::parquet
