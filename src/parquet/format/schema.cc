#include "parquet/format/schema.h"

#include <utility>

#include "base/error.h"
#include "parquet/format/schema_element.h"

namespace bayou::parquet {
namespace {

// Builds the tree by the rules of LogicalTypes.md, "Nested Types", the legacy forms included.
class TreeBuilder {
 public:
  explicit TreeBuilder(std::vector<SchemaElement> elements) : elements_(std::move(elements)) {}

  Node Root() {
    Node root{.kind = Node::Kind::kStruct};
    AddFields(Take(), root.levels, root, 0);
    root.leaf_count = leaf_count_;
    Expect(next_ == elements_.size(), "its schema has columns outside the root");
    return root;
  }

 private:
  const SchemaElement& Peek() const {
    Expect(next_ < elements_.size(), "its schema ends too early");
    return elements_[next_];
  }

  const SchemaElement& Take() {
    const SchemaElement& element = Peek();
    ++next_;
    return element;
  }

  Node Start(const SchemaElement& element, bool optional, Levels parent) const {
    return {.name = std::string(element.name),
            .id = element.id,
            .optional = optional,
            .levels = parent.OfField(optional),
            .first_leaf = leaf_count_};
  }

  void AddFields(const SchemaElement& group, Levels levels, Node& node, int depth) {
    for (int64_t i = 0; i < group.child_count; ++i) {
      node.children.push_back(NextField(levels, depth + 1));
    }
  }

  Node NextField(Levels parent, int depth) {
    const SchemaElement& element = Take();
    if (element.repetition != Repetition::kRepeated) {
      return Build(element, element.repetition == Repetition::kOptional, parent, depth);
    }
    Node list = Start(element, false, parent);
    list.kind = Node::Kind::kList;
    list.children.push_back(Build(element, false, parent.OfEntries(), depth + 1));
    list.leaf_count = leaf_count_ - list.first_leaf;
    return list;
  }

  Node Build(const SchemaElement& element, bool optional, Levels parent, int depth) {
    if (depth > Node::kMaxDepth) {
      FailUnsupported(Format("columns nested more than {} deep", Node::kMaxDepth));
    }
    Node node = Start(element, optional, parent);
    const Annotation annotation = element.storage.annotation;
    const bool wraps_repeated =
        element.child_count == 1 && Peek().repetition == Repetition::kRepeated;

    if (!element.is_group) {
      node.storage = element.storage;
      ++leaf_count_;
    } else if (annotation == Annotation::kList && wraps_repeated) {
      AddElement(node, depth);
    } else if (annotation == Annotation::kMap && wraps_repeated) {
      node.kind = Node::Kind::kMap;
      const SchemaElement& pair = Take();
      Expect(pair.child_count == 1 || pair.child_count == 2, "a map is not of keys and values");
      AddFields(pair, node.levels.OfEntries(), node, depth);
    } else {
      node.kind = annotation == Annotation::kVariant ? Node::Kind::kVariant : Node::Kind::kStruct;
      AddFields(element, node.levels, node, depth);
    }
    node.leaf_count = leaf_count_ - node.first_leaf;
    return node;
  }

  void AddElement(Node& list, int depth) {
    list.kind = Node::Kind::kList;
    const SchemaElement& repeated = Take();
    const bool is_element = repeated.child_count != 1 ||
                            Peek().repetition == Repetition::kRepeated ||
                            repeated.name == "array" || repeated.name == list.name + "_tuple";
    const Levels levels = list.levels.OfEntries();
    list.children.push_back(is_element ? Build(repeated, false, levels, depth + 1)
                                       : NextField(levels, depth + 1));
  }

  std::vector<SchemaElement> elements_;
  size_t next_ = 0;
  size_t leaf_count_ = 0;
};

void Flatten(const Node& node, std::vector<SchemaElement>& elements) {
  SchemaElement element{.name = node.name,
                        .repetition = node.optional ? Repetition::kOptional : Repetition::kRequired,
                        .id = node.id,
                        .is_group = node.kind != Node::Kind::kLeaf,
                        .child_count = std::ssize(node.children),
                        .storage = node.storage};
  if (node.is_repeated()) {
    const bool is_list = node.kind == Node::Kind::kList;
    element.storage.annotation = is_list ? Annotation::kList : Annotation::kMap;
    element.child_count = 1;
    elements.push_back(element);
    element = {.name = RepeatedGroupName(node),
               .repetition = Repetition::kRepeated,
               .child_count = std::ssize(node.children)};
  }
  elements.push_back(element);
  for (const Node& child : node.children) {
    Flatten(child, elements);
  }
}

void CollectLeaves(const Node& node, std::vector<const Node*>& leaves) {
  if (node.kind == Node::Kind::kLeaf) leaves.push_back(&node);
  for (const Node& child : node.children) {
    CollectLeaves(child, leaves);
  }
}

}  // namespace

size_t Storage::width() const {
  switch (type) {
    case PhysicalType::kBoolean:
      return 1;
    case PhysicalType::kInt32:
    case PhysicalType::kFloat:
      return 4;
    case PhysicalType::kInt64:
    case PhysicalType::kDouble:
      return 8;
    case PhysicalType::kInt96:
      return 12;
    case PhysicalType::kFixedLenByteArray:
      return length;
    default:
      return 0;
  }
}

std::vector<const Node*> LeavesOf(const Node& node) {
  std::vector<const Node*> leaves;
  CollectLeaves(node, leaves);
  return leaves;
}

Node ReadSchema(ThriftReader& in) {
  std::vector<SchemaElement> elements;
  in.List([&] { elements.push_back(SchemaElement::Read(in)); });
  return TreeBuilder(std::move(elements)).Root();
}

void WriteSchema(const Node& root, int id, ThriftWriter& out) {
  std::vector<SchemaElement> elements;
  Flatten(root, elements);
  elements.front().repetition.reset();
  out.List(id, ThriftType::kStruct, elements.size());
  for (const SchemaElement& element : elements) {
    element.Write(out);
  }
}

const char* RepeatedGroupName(const Node& node) {
  return node.kind == Node::Kind::kList ? "list" : "key_value";
}

}  // namespace bayou::parquet
