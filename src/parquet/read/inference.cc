#include "parquet/read/inference.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "parquet/format/fault.h"

namespace bayou::parquet {
namespace {

DataType InferInteger(const Storage& storage) {
  const int bits = storage.is_signed ? storage.precision : storage.precision * 2;
  if (bits <= 8) return TypeId::kByte;
  if (bits <= 16) return TypeId::kShort;
  if (bits <= 32) return TypeId::kInteger;
  return bits <= 64 ? TypeId::kLong : DataType::Decimal(20, 0);
}

DataType InferUnannotated(PhysicalType type) {
  switch (type) {
    case PhysicalType::kBoolean:
      return TypeId::kBoolean;
    case PhysicalType::kInt32:
      return TypeId::kInteger;
    case PhysicalType::kInt64:
      return TypeId::kLong;
    case PhysicalType::kInt96:
      return TypeId::kTimestamp;
    case PhysicalType::kFloat:
      return TypeId::kFloat;
    case PhysicalType::kDouble:
      return TypeId::kDouble;
    default:
      return TypeId::kBinary;
  }
}

DataType InferLeaf(const Node& leaf) {
  const Storage& storage = leaf.storage;
  switch (storage.annotation) {
    case Annotation::kNone:
      return InferUnannotated(storage.type);
    case Annotation::kString:
      return TypeId::kString;
    case Annotation::kDate:
      return TypeId::kDate;
    case Annotation::kTimestamp:
      return storage.is_utc ? TypeId::kTimestamp : TypeId::kTimestampNtz;
    case Annotation::kAlwaysNull:
      return TypeId::kVoid;
    case Annotation::kInteger:
      if (storage.precision >= 8 && storage.precision <= 64) return InferInteger(storage);
      break;
    case Annotation::kDecimal:
      if (storage.precision >= 1 && storage.precision <= DataType::kMaxPrecision &&
          storage.scale >= 0 && storage.scale <= storage.precision) {
        return DataType::Decimal(storage.precision, storage.scale);
      }
      break;
    default:
      break;
  }
  FailUnsupported(Format("a type that Delta lacks, in its column {}", SpellName(leaf.name)));
}

DataType InferType(const Node& node) {
  if (node.kind == Node::Kind::kLeaf) return InferLeaf(node);
  if (node.kind == Node::Kind::kVariant) return TypeId::kVariant;
  const Schema fields = InferFields(node);
  if (node.kind == Node::Kind::kStruct) return DataType::Struct(fields);
  if (node.kind == Node::Kind::kList) return DataType::Array(fields[0].type, fields[0].nullable);
  if (fields.size() == 1) return DataType::Map(fields[0].type, TypeId::kVoid);
  return DataType::Map(fields[0].type, fields[1].type, fields[1].nullable);
}

}  // namespace

Schema InferFields(const Node& parent) {
  Schema fields;
  for (const Node& child : parent.children) {
    fields.push_back(
        {.name = child.name, .type = InferType(child), .nullable = child.optional, .id = child.id});
  }
  return fields;
}

}  // namespace bayou::parquet
