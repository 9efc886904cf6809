// The values that kernels read and write. They know Spark's types, and nothing of DuckDB.

#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/type.h"
#include "base/value.h"

namespace bayou::engine {

// One value. Which member holds it follows from the type, as for Value.
union Slot {
  Int128 decimal = 0;
  int64_t integer;
  double real;
  std::string_view text;
  // The rows of the children that an array or a map holds.
  struct {
    size_t start;
    size_t size;
  } range;

  Slot() {}
};

// Values of one type, with a child for each of its fields. A struct's children have its rows.
struct Batch {
  explicit Batch(DataType type);

  DataType type;
  std::vector<uint8_t> valid;
  std::vector<Slot> slots;
  std::vector<Batch> children;
  // Holds the text that is not borrowed. A block never moves its bytes.
  std::vector<std::vector<char>> blocks;

  size_t size() const { return valid.size(); }
  bool is_list() const { return type.id() == TypeId::kArray || type.id() == TypeId::kMap; }

  // Forgets all values, and leaves `rows` NULLs.
  void Reset(size_t rows);
  void AddNull();
  std::string_view Keep(std::string_view text);
};

// A value to read.
class Cell {
 public:
  Cell(const Batch& batch, size_t row) : batch_(&batch), row_(row) {}

  const DataType& type() const { return batch_->type; }
  bool is_null() const { return batch_->valid[row_] == 0; }

  int64_t integer() const { return slot().integer; }
  bool truth() const { return slot().integer != 0; }
  double real() const { return slot().real; }
  Int128 decimal() const { return slot().decimal; }
  std::string_view text() const { return slot().text; }
  // A decimal's unscaled value, or an integer.
  Int128 exact() const { return type().id() == TypeId::kDecimal ? decimal() : integer(); }

  Cell field(size_t position) const { return {batch_->children[position], row_}; }

  // Of an array or a map. A map's elements are its keys.
  size_t size() const { return slot().range.size; }
  Cell operator[](size_t i) const { return {batch_->children[0], slot().range.start + i}; }
  Cell value(size_t i) const { return {batch_->children[1], slot().range.start + i}; }
  std::vector<Cell> elements() const;

  // Spark's order, for two values of one type: NULL first, NaN last.
  std::weak_ordering operator<=>(const Cell& other) const;
  bool operator==(const Cell& other) const { return (*this <=> other) == 0; }

 private:
  friend class Target;

  const Slot& slot() const { return batch_->slots[row_]; }

  const Batch* batch_;
  size_t row_;
};

// A place for a value. It is NULL until something is written.
class Target {
 public:
  Target(Batch& batch, size_t row) : batch_(&batch), row_(row) {}

  const DataType& type() const { return batch_->type; }
  Cell Read() const { return {*batch_, row_}; }

  void SetInteger(int64_t number) const { Fill().integer = number; }
  void SetReal(double number) const {
    Fill().real = type().id() == TypeId::kFloat ? static_cast<float>(number) : number;
  }
  void SetDecimal(Int128 unscaled) const { Fill().decimal = unscaled; }
  void SetText(std::string_view text) const { Fill().text = batch_->Keep(text); }
  // Without a copy, for a part of an argument.
  void BorrowText(std::string_view text) const { Fill().text = text; }
  void SetNull() const;
  // Borrows the text of `source`, which has this type or is NULL.
  void Copy(Cell source) const;

  // Makes this a struct, of NULLs at first.
  Target Field(size_t position) const;

  // Makes this an empty array or map. It can grow until the next one of its batch starts.
  void StartList() const;
  Target Append() const;
  std::pair<Target, Target> AppendEntry() const;
  void SetElements(const std::vector<Cell>& elements) const;
  // Throws if this map has a NULL key, or one key twice.
  void CheckKeys() const;

 private:
  Slot& Fill() const {
    batch_->valid[row_] = 1;
    return batch_->slots[row_];
  }

  Batch* batch_;
  size_t row_;
};

// Room for one intermediate value.
class Scratch {
 public:
  explicit Scratch(DataType type) : batch_(std::move(type)) { batch_.Reset(1); }

  Target target() { return {batch_, 0}; }
  Cell cell() const { return {batch_, 0}; }

 private:
  Batch batch_;
};

}  // namespace bayou::engine
