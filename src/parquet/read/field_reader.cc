#include "parquet/read/field_reader.h"

namespace bayou::parquet {

FieldReader::FieldReader(const SourceFile& file, size_t row_group, const Node& node,
                         const DataType& type)
    : node_(node) {
  if (node.kind == Node::Kind::kLeaf) {
    leaf_ =
        std::make_unique<LeafReader>(file, row_group, node, Converter(node, type, file.calendar()));
    guide_ = leaf_.get();
    return;
  }

  for (const Field& field : type.fields()) {
    const Node* child = file.Find(node, field, children_.size());
    children_.push_back(child ? std::make_unique<FieldReader>(file, row_group, *child, field.type)
                              : nullptr);
    if (guide_ == nullptr && child != nullptr) guide_ = children_.back()->guide_;
  }
  if (guide_ == nullptr) {
    leaf_ = std::make_unique<LeafReader>(file, row_group, *LeavesOf(node).front(), std::nullopt);
    guide_ = leaf_.get();
  }
  guide_->KeepLevels();
}

void FieldReader::Skip(size_t rows) {
  if (leaf_) leaf_->Skip(rows);
  for (const auto& child : children_) {
    if (child) child->Skip(rows);
  }
}

void FieldReader::ReadLeaf(const Rows& rows, Column* out) {
  if (rows.chosen.empty()) return leaf_->Read(rows.count, out);
  leaf_->ReadSelected(rows.chosen, out);
}

void FieldReader::Read(const Rows& rows, Column& out) {
  if (node_.kind == Node::Kind::kLeaf) return ReadLeaf(rows, &out);

  if (leaf_) ReadLeaf(rows, nullptr);
  for (size_t i = 0; i < children_.size(); ++i) {
    if (children_[i]) children_[i]->Read(rows, out.children[i]);
  }
  const size_t child_size = node_.is_repeated() ? AppendCollections(out) : AppendStructs(out);
  for (size_t i = 0; i < children_.size(); ++i) {
    Column& child = out.children[i];
    if (!children_[i]) child.AppendNulls(child_size - child.size);
    Expect(child.size == child_size, "the leaves of a nested column disagree");
  }
}

// Returns the size that the children must now have.
size_t FieldReader::AppendStructs(Column& out) {
  const Bytes definitions = guide_->definitions();
  const Bytes repetitions = guide_->repetitions();
  const Levels levels = node_.levels;
  flags_.Resize(definitions.size());
  uint8_t* flags = flags_.data();
  size_t count = 0;
  for (size_t i = 0; i < definitions.size(); ++i) {
    flags[count] = definitions[i] < levels.definition;
    count += definitions[i] >= levels.slot &&
             (repetitions.empty() || repetitions[i] <= levels.repetition);
  }
  out.AppendNullFlags(flags, count);
  return out.size;
}

// Returns the size that the children must now have.
size_t FieldReader::AppendCollections(Column& out) {
  const Bytes definitions = guide_->definitions();
  const Bytes repetitions = guide_->repetitions();
  const Levels levels = node_.levels;
  flags_.Resize(definitions.size());
  uint8_t* flags = flags_.data();
  out.offsets.Extend<uint32_t>(definitions.size());
  uint32_t* offsets = out.offsets.As<uint32_t>().data() + out.size;

  const size_t first = offsets[0];
  size_t end = first;
  size_t count = 0;
  for (size_t i = 0; i < definitions.size(); ++i) {
    flags[count] = definitions[i] < levels.definition;
    count += definitions[i] >= levels.slot && repetitions[i] <= levels.repetition;
    end += definitions[i] > levels.definition && repetitions[i] <= levels.repetition + 1;
    offsets[count] = end;
  }
  Expect(offsets[0] == first, "a list goes on that never started");

  out.AppendNullFlags(flags, count);
  out.offsets.Resize((out.size + 1) * sizeof(uint32_t));
  return CheckedOffset(end);
}

}  // namespace bayou::parquet
