#include "parquet/write/shredder.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "base/error.h"
#include "base/text.h"
#include "parquet/format/bytes.h"
#include "parquet/write/layout.h"

namespace bayou::parquet {
namespace {

[[noreturn]] void FailRequired(const Node& node) {
  Fail("DELTA_NOT_NULL_CONSTRAINT_VIOLATED", "NOT NULL constraint violated for column: {}.",
       SpellName(node.name));
}

template <typename From>
void ConvertIntegers(std::span<const From> from, const Storage& storage, Buffer& out) {
  if (storage.type == PhysicalType::kInt32) {
    std::ranges::copy(from, out.Extend<int32_t>(from.size()));
  } else if (storage.type == PhysicalType::kInt64) {
    std::ranges::copy(from, out.Extend<int64_t>(from.size()));
  } else {
    const size_t width = storage.width();
    uint8_t* to = out.Extend(from.size() * width);
    for (size_t i = 0; i < from.size(); ++i) {
      StoreBigEndian(from[i], {to + i * width, width});
    }
  }
}

}  // namespace

// The entries of every leaf below a node, as far as the nodes above decide them. An entry whose
// definition level is that of the node's parent goes on to a row of the node's Column.
struct Shredder::Paths {
  size_t count() const { return definition.size(); }

  // Raises the level of each entry that reaches `node` and finds no NULL.
  void Enter(const Node& node, const Column& column) {
    if (!node.optional && column.nulls.empty()) return;
    const uint8_t reached = node.levels.definition - node.optional;
    const uint32_t* row = rows.As<uint32_t>().data();
    for (uint8_t& level : definition.As<uint8_t>()) {
      const bool is_null = level == reached && column.IsNull(*row);
      if (is_null && !node.optional) FailRequired(node);
      level += level == reached && !is_null && node.optional;
      ++row;
    }
  }

  // Replaces each entry that reaches a list or a map with one for each of its elements.
  Paths Expanded(const Node& node, const Column& column) const {
    const uint32_t* offsets = column.offsets.As<uint32_t>().data();
    const Levels inner = node.levels.OfEntries();
    const size_t limit = count() + offsets[column.size];
    Paths out{Buffer(limit * sizeof(uint32_t)), Buffer(limit), Buffer(limit)};
    uint32_t* out_rows = out.rows.As<uint32_t>().data();
    uint8_t* out_definition = out.definition.data();
    uint8_t* out_repetition = out.repetition.data();

    size_t size = 0;
    for (size_t i = 0; i < count(); ++i) {
      const uint8_t level = definition.data()[i];
      const uint32_t row = rows.As<uint32_t>()[i];
      const size_t length = level == node.levels.definition ? offsets[row + 1] - offsets[row] : 0;
      out_rows[size] = 0;
      out_definition[size] = level;
      for (size_t k = 0; k < length; ++k) {
        out_rows[size + k] = offsets[row] + k;
        out_definition[size + k] = inner.definition;
        out_repetition[size + k] = inner.repetition;
      }
      out_repetition[size] = repetition.empty() ? 0 : repetition.data()[i];
      size += std::max<size_t>(length, 1);
    }
    out.rows.Resize(size * sizeof(uint32_t));
    out.definition.Resize(size);
    out.repetition.Resize(size);
    return out;
  }

  Buffer rows;  // A uint32_t for each entry.
  Buffer definition;
  Buffer repetition;  // Empty outside lists and maps.
};

void Shredder::Shred(const Node& node, const Column& column, const Visit& visit) {
  if (column.size == 0) return;
  if (node.kind == Node::Kind::kLeaf) return ShredFlat(node, column, visit);

  Paths paths{Buffer(column.size * sizeof(uint32_t)), Buffer(column.size)};
  const std::span<uint32_t> rows = paths.rows.As<uint32_t>();
  std::iota(rows.begin(), rows.end(), 0);
  std::memset(paths.definition.data(), 0, column.size);
  ShredNested(node, column, paths, visit);
}

void Shredder::ShredFlat(const Node& leaf, const Column& column, const Visit& visit) {
  Entries entries{.count = column.size, .max_definition = leaf.levels.definition};
  if (column.nulls.empty() || std::memchr(column.nulls.data(), 1, column.size) == nullptr) {
    entries.values = AllValues(leaf.storage, column);
    return visit(leaf.first_leaf, entries);
  }
  if (!leaf.optional) FailRequired(leaf);

  definition_.Resize(column.size);
  rows_.Resize(column.size * sizeof(uint32_t));
  const uint8_t* nulls = column.nulls.data();
  uint8_t* definition = definition_.data();
  uint32_t* rows = rows_.As<uint32_t>().data();
  size_t count = 0;
  for (size_t row = 0; row < entries.count; ++row) {
    const bool has_value = nulls[row] == 0;
    definition[row] = has_value;
    rows[count] = row;
    count += has_value;
  }
  entries.definition = definition;
  entries.values = ValuesAt(leaf.storage, column, {rows, count});
  visit(leaf.first_leaf, entries);
}

void Shredder::ShredNested(const Node& node, const Column& column, const Paths& parent,
                           const Visit& visit) {
  Paths paths = parent;
  if (column.type.id() != TypeId::kVoid) paths.Enter(node, column);
  if (node.is_repeated()) paths = paths.Expanded(node, column);
  if (node.kind != Node::Kind::kLeaf) {
    auto child = node.children.begin();
    for (size_t i = 0; i < column.children.size(); ++i) {
      if (!IsStored(column.type.fields()[i], column.type)) continue;
      ShredNested(*child++, column.children[i], paths, visit);
    }
    return;
  }

  uint32_t* rows = paths.rows.As<uint32_t>().data();
  const uint8_t* definition = paths.definition.data();
  size_t count = 0;
  for (size_t i = 0; i < paths.count(); ++i) {
    rows[count] = rows[i];
    count += definition[i] == node.levels.definition;
  }
  visit(node.first_leaf, {.count = paths.count(),
                          .repetition = paths.repetition.data(),
                          .definition = count < paths.count() ? definition : nullptr,
                          .max_definition = node.levels.definition,
                          .values = ValuesAt(node.storage, column, {rows, count})});
}

// One for each row, the NULL ones included.
Values Shredder::AllValues(const Storage& storage, const Column& column) {
  const size_t width = ValueWidth(column.type);
  converted_.Resize(0);
  if (width == 0) {
    // Empty strings alone may have no memory, and so no padding.
    const Buffer& bytes = column.values.empty() ? converted_ : column.values;
    return {column.size, 0, bytes.data(), column.offsets.As<uint32_t>().data()};
  }
  if (width == storage.width() && storage.type != PhysicalType::kFixedLenByteArray) {
    return {column.size, width, column.values.data()};
  }

  if (width == 1) ConvertIntegers(column.values.As<int8_t>(), storage, converted_);
  if (width == 2) ConvertIntegers(column.values.As<int16_t>(), storage, converted_);
  if (width == 8) ConvertIntegers(column.values.As<int64_t>(), storage, converted_);
  if (width == 16) ConvertIntegers(column.values.As<Int128>(), storage, converted_);
  return {column.size, storage.width(), converted_.data()};
}

Values Shredder::ValuesAt(const Storage& storage, const Column& column,
                          std::span<const uint32_t> rows) {
  const Values all = AllValues(storage, column);
  if (rows.size() == all.count) return all;
  gathered_.Reset(all.width);
  gathered_.AppendAt(all, rows);
  return gathered_.view();
}

}  // namespace bayou::parquet
