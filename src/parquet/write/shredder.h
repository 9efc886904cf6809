#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "base/column.h"
#include "parquet/format/entries.h"
#include "parquet/format/schema.h"

namespace bayou::parquet {

// Splits top-level columns into the entries of their leaves. It keeps its memory between calls.
class Shredder {
 public:
  // The entries may point into the column. They are valid during the call, and those of a column
  // that is not nested until the next Shred.
  using Visit = std::function<void(size_t leaf, const Entries&)>;

  // Calls `visit` for each leaf below `node`, in order.
  void Shred(const Node& node, const Column& column, const Visit& visit);

 private:
  struct Paths;

  void ShredFlat(const Node& leaf, const Column& column, const Visit& visit);
  void ShredNested(const Node& node, const Column& column, const Paths& parent, const Visit& visit);
  Values AllValues(const Storage& storage, const Column& column);
  Values ValuesAt(const Storage& storage, const Column& column, std::span<const uint32_t> rows);

  Buffer definition_;
  Buffer rows_;
  Buffer converted_;
  ValueBuffer gathered_;
};

}  // namespace bayou::parquet
