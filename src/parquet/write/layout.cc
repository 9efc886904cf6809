#include "parquet/write/layout.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "parquet/read/source_file.h"

namespace bayou::parquet {
namespace {

int BytesForDigits(int digits) {
  int bytes = 1;
  while (bytes < 16 && PowerOfTen(digits) > Int128{1} << (8 * bytes - 1)) {
    ++bytes;
  }
  return bytes;
}

Storage DecimalStorage(const DataType& type) {
  Storage storage{.type = type.precision() <= 9 ? PhysicalType::kInt32 : PhysicalType::kInt64,
                  .annotation = Annotation::kDecimal,
                  .precision = type.precision(),
                  .scale = type.scale()};
  if (type.precision() > 18) {
    storage.type = PhysicalType::kFixedLenByteArray;
    storage.length = BytesForDigits(type.precision());
  }
  return storage;
}

// As Spark stores each type, but for timestamps, where its default is the deprecated INT96.
Storage StandardStorage(const DataType& type) {
  switch (type.id()) {
    case TypeId::kBoolean:
      return {.type = PhysicalType::kBoolean};
    case TypeId::kByte:
      return {.type = PhysicalType::kInt32, .annotation = Annotation::kInteger, .precision = 8};
    case TypeId::kShort:
      return {.type = PhysicalType::kInt32, .annotation = Annotation::kInteger, .precision = 16};
    case TypeId::kInteger:
    case TypeId::kYearMonthInterval:
      return {.type = PhysicalType::kInt32};
    case TypeId::kLong:
    case TypeId::kDayTimeInterval:
      return {.type = PhysicalType::kInt64};
    case TypeId::kFloat:
      return {.type = PhysicalType::kFloat};
    case TypeId::kDouble:
      return {.type = PhysicalType::kDouble};
    case TypeId::kDecimal:
      return DecimalStorage(type);
    case TypeId::kString:
      return {.type = PhysicalType::kByteArray, .annotation = Annotation::kString};
    case TypeId::kBinary:
      return {.type = PhysicalType::kByteArray};
    case TypeId::kDate:
      return {.type = PhysicalType::kInt32, .annotation = Annotation::kDate};
    case TypeId::kTimestamp:
    case TypeId::kTimestampNtz:
      return {.type = PhysicalType::kInt64,
              .annotation = Annotation::kTimestamp,
              .is_utc = type.id() == TypeId::kTimestamp};
    default:
      return {.type = PhysicalType::kInt32, .annotation = Annotation::kAlwaysNull};
  }
}

// Whether values stored as `old` mean the same when the schema says `storage`. For a decimal, this
// may change `storage` to the old physical type.
bool Adopt(const Storage& old, const LegacyCalendar& calendar, Storage& storage) {
  if (storage.annotation != Annotation::kDecimal) {
    const bool is_time =
        storage.annotation == Annotation::kDate || storage.annotation == Annotation::kTimestamp;
    return old.type == storage.type && old.is_signed && old.unit == storage.unit &&
           old.annotation != Annotation::kDecimal && old.annotation != Annotation::kOther &&
           !(is_time && calendar.in_dates_and_int64);
  }

  const bool is_writable = old.type == PhysicalType::kInt32 || old.type == PhysicalType::kInt64 ||
                           (old.type == PhysicalType::kFixedLenByteArray && old.length <= 16);
  if (!is_writable || old.annotation != Annotation::kDecimal || old.scale != storage.scale ||
      old.precision > storage.precision || old.width() < BytesForDigits(storage.precision)) {
    return false;
  }
  storage.type = old.type;
  storage.length = old.length;
  return true;
}

// What a node hands down to its children.
struct Place {
  Levels levels;
  const Node* old = nullptr;  // The same node in the old file.
  OutputLeaf leaf;            // As far as it is known.
};

class LayoutBuilder {
 public:
  LayoutBuilder(const SourceFile* old, Layout::Form form, std::vector<OutputLeaf>& leaves)
      : old_(old), is_standard_(form == Layout::Form::kStandard), leaves_(leaves) {}

  Node Root(const Schema& schema) {
    Node root{.kind = Node::Kind::kStruct, .name = "spark_schema"};
    const Place place{.old = old_ != nullptr ? &old_->footer().root : nullptr};
    for (const Field& field : schema) {
      if (IsStored(field)) root.children.push_back(Build(field, 0, field.nullable, place));
    }
    root.leaf_count = leaves_.size();
    return root;
  }

 private:
  Node Build(const Field& field, size_t position, bool nullable, Place place) {
    if (place.leaf.path.size() >= Node::kMaxDepth) {
      Fail("UNSUPPORTED_FEATURE.PARQUET", "The column {} is nested more than {} levels deep.",
           SpellName(place.leaf.path.front()), Node::kMaxDepth);
    }
    // What the old file lacks becomes NULL, and what it allows to be NULL may stay so.
    const Node* old = place.old != nullptr ? old_->Find(*place.old, field, position) : nullptr;
    const bool was_optional = old != nullptr ? old->optional : place.old != nullptr;
    const bool optional = nullable || (was_optional && !is_standard_);
    if (was_optional && !optional) old = nullptr;
    Node node{.kind = KindOf(field.type),
              .name = field.name,
              .id = field.id,
              .optional = optional,
              .levels = place.levels.OfField(optional),
              .first_leaf = leaves_.size()};

    place.levels = node.levels;
    place.old = old;
    place.leaf.path.push_back(node.name);
    if (place.leaf.column_depth == 0 && node.kind != Node::Kind::kStruct) {
      place.leaf.column_depth = place.leaf.path.size();
      place.leaf.column_definition = node.levels.definition;
      next_tracking_ = node.kind == Node::Kind::kLeaf ? OutputLeaf::Tracking::kBounds
                                                      : OutputLeaf::Tracking::kLevels;
    }

    if (node.kind == Node::Kind::kLeaf) {
      AddLeaf(field.type, std::move(place), node);
    } else {
      AddChildren(field.type, std::move(place), node);
    }
    node.leaf_count = leaves_.size() - node.first_leaf;
    return node;
  }

  void AddChildren(const DataType& type, Place place, Node& node) {
    if (type.fields().empty()) {
      Fail("EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE",
           "Parquet cannot store {}, a struct without fields.", SpellName(node.name));
    }
    if (node.is_repeated()) {
      place.levels = place.levels.OfEntries();
      place.leaf.path.emplace_back(RepeatedGroupName(node));
    }
    for (size_t i = 0; i < type.fields().size(); ++i) {
      const Field& field = type.fields()[i];
      const bool nullable =
          !IsStored(field) || (field.nullable && node.kind != Node::Kind::kVariant);
      if (IsStored(field, type)) node.children.push_back(Build(field, i, nullable, place));
    }
  }

  void AddLeaf(const DataType& type, Place place, Node& node) {
    OutputLeaf& leaf = leaves_.emplace_back(std::move(place.leaf));
    node.storage = StandardStorage(type);
    // No node is required here that was optional there, so equal totals mean equal levels.
    Storage adopted = node.storage;
    if (place.old != nullptr && place.old->levels.definition == node.levels.definition &&
        Adopt(place.old->storage, old_->calendar(), adopted) &&
        (!is_standard_ ||
         (adopted.type == node.storage.type && adopted.length == node.storage.length))) {
      node.storage = adopted;
      leaf.origin = place.old;
    }
    leaf.storage = node.storage;
    leaf.levels = node.levels;
    leaf.type = type;
    leaf.tracking = std::exchange(next_tracking_, OutputLeaf::Tracking::kNothing);
  }

  const SourceFile* old_;
  bool is_standard_;
  std::vector<OutputLeaf>& leaves_;
  OutputLeaf::Tracking next_tracking_ = OutputLeaf::Tracking::kNothing;
};

}  // namespace

void OutputLeaf::Measure(const Entries& entries, LeafStatistics& statistics) const {
  statistics.null_count += static_cast<int64_t>(entries.count - entries.values.count);
  if (tracking == Tracking::kLevels) statistics.AddLevels(entries);
  if (!entries.holds_indices) MeasureValues(entries.values, statistics);
}

void OutputLeaf::MeasureValues(const Values& values, LeafStatistics& statistics) const {
  if (tracking == Tracking::kBounds) statistics.Add(values, storage);
}

Layout::Layout(Schema fields, const SourceFile* old, Form form) : schema(std::move(fields)) {
  root = LayoutBuilder(old, form, leaves).Root(schema);
}

bool IsStored(const Field& field, const DataType& parent) {
  const auto is_stored = [](const Field& sibling) { return IsStored(sibling); };
  return IsStored(field) || parent.id() != TypeId::kStruct ||
         std::ranges::none_of(parent.fields(), is_stored);
}

}  // namespace bayou::parquet
