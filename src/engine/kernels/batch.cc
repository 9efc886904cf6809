#include "engine/kernels/batch.h"

#include <algorithm>

#include "base/error.h"
#include "engine/kernels/cast.h"

namespace bayou::engine {

Batch::Batch(DataType type) : type(std::move(type)) {
  for (const Field& field : this->type.fields()) {
    children.emplace_back(field.type);
  }
}

void Batch::Reset(size_t rows) {
  valid.assign(rows, 0);
  slots.resize(rows);
  blocks.resize(std::min<size_t>(blocks.size(), 1));
  if (!blocks.empty()) blocks[0].clear();
  for (Batch& child : children) {
    child.Reset(is_list() ? 0 : rows);
  }
}

void Batch::AddNull() {
  valid.push_back(0);
  slots.emplace_back();
  if (is_list()) return;
  for (Batch& child : children) {
    child.AddNull();
  }
}

std::string_view Batch::Keep(std::string_view text) {
  // A batch of one intermediate value should not pay for a large block.
  const size_t block_size = std::min<size_t>(64 * size(), 1 << 16);
  if (blocks.empty() || blocks.back().capacity() - blocks.back().size() < text.size()) {
    blocks.emplace_back().reserve(std::max(block_size, text.size()));
  }
  std::vector<char>& block = blocks.back();
  block.insert(block.end(), text.begin(), text.end());
  return {block.data() + block.size() - text.size(), text.size()};
}

std::vector<Cell> Cell::elements() const {
  std::vector<Cell> cells;
  cells.reserve(size());
  for (size_t i = 0; i < size(); ++i) {
    cells.push_back((*this)[i]);
  }
  return cells;
}

std::weak_ordering Cell::operator<=>(const Cell& other) const {
  if (is_null() || other.is_null()) return other.is_null() <=> is_null();
  switch (type().id()) {
    case TypeId::kFloat:
    case TypeId::kDouble:
      return Compare(real(), other.real());
    case TypeId::kDecimal:
      return decimal() <=> other.decimal();
    case TypeId::kString:
    case TypeId::kBinary:
      return text() <=> other.text();
    case TypeId::kStruct:
      for (size_t i = 0; i < batch_->children.size(); ++i) {
        if (const auto order = field(i) <=> other.field(i); order != 0) return order;
      }
      return std::weak_ordering::equivalent;
    case TypeId::kArray:
      for (size_t i = 0; i < std::min(size(), other.size()); ++i) {
        if (const auto order = (*this)[i] <=> other[i]; order != 0) return order;
      }
      return size() <=> other.size();
    default:
      return integer() <=> other.integer();
  }
}

void Target::SetNull() const {
  batch_->valid[row_] = 0;
  if (batch_->is_list()) return;
  for (Batch& child : batch_->children) {
    Target(child, row_).SetNull();
  }
}

void Target::Copy(Cell source) const {
  if (source.is_null()) return;
  if (!type().is_nested()) {
    Fill() = source.slot();
  } else if (!batch_->is_list()) {
    for (size_t i = 0; i < batch_->children.size(); ++i) {
      Field(i).Copy(source.field(i));
    }
  } else {
    StartList();
    for (size_t i = 0; i < source.size(); ++i) {
      const Target element = Append();
      element.Copy(source[i]);
      if (type().id() == TypeId::kMap)
        Target(batch_->children[1], element.row_).Copy(source.value(i));
    }
  }
}

Target Target::Field(size_t position) const {
  Fill();
  return {batch_->children[position], row_};
}

void Target::StartList() const { Fill().range = {batch_->children[0].size(), 0}; }

Target Target::Append() const {
  for (Batch& child : batch_->children) {
    child.AddNull();
  }
  ++batch_->slots[row_].range.size;
  return {batch_->children[0], batch_->children[0].size() - 1};
}

std::pair<Target, Target> Target::AppendEntry() const {
  const Target key = Append();
  return {key, {batch_->children[1], key.row_}};
}

void Target::SetElements(const std::vector<Cell>& elements) const {
  StartList();
  for (const Cell element : elements) {
    Append().Copy(element);
  }
}

void Target::CheckKeys() const {
  std::vector<Cell> keys = Read().elements();
  std::sort(keys.begin(), keys.end());
  if (!keys.empty() && keys[0].is_null()) Fail("NULL_MAP_KEY", "A map cannot have NULL as a key.");
  if (const auto twice = std::adjacent_find(keys.begin(), keys.end()); twice != keys.end()) {
    Fail("DUPLICATED_MAP_KEY", "A map cannot have the key {} twice.", Show(*twice));
  }
}

}  // namespace bayou::engine
