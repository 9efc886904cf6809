#include "parquet/format/schema_element.h"

#include <bit>

namespace bayou::parquet {
namespace {

// Parquet's ConvertedType. The four widths of an integer follow its first.
enum Converted : uint8_t {
  kUtf8 = 0,
  kMap = 1,
  kMapKeyValue = 2,
  kList = 3,
  kEnum = 4,
  kDecimal = 5,
  kDate = 6,
  kTimestampMillis = 9,
  kTimestampMicros = 10,
  kUint8 = 11,
  kInt8 = 15,
  kJson = 19,
  kBson = 20,
};

// The field ids of Parquet's LogicalType.
enum Logical : uint8_t {
  kStringType = 1,
  kMapType = 2,
  kListType = 3,
  kEnumType = 4,
  kDecimalType = 5,
  kDateType = 6,
  kTimestampType = 8,
  kIntType = 10,
  kNullType = 11,
  kJsonType = 12,
  kBsonType = 13,
  kUuidType = 14,
  kVariantType = 16,
};

Annotation AnnotationOfConverted(int converted) {
  switch (converted) {
    case kUtf8:
    case kEnum:
    case kJson:
      return Annotation::kString;
    case kMap:
    case kMapKeyValue:
      return Annotation::kMap;
    case kList:
      return Annotation::kList;
    case kDecimal:
      return Annotation::kDecimal;
    case kDate:
      return Annotation::kDate;
    case kTimestampMillis:
    case kTimestampMicros:
      return Annotation::kTimestamp;
    case kBson:
      return Annotation::kNone;
    default:
      return converted >= kUint8 && converted < kJson ? Annotation::kInteger : Annotation::kOther;
  }
}

void ApplyConverted(int converted, Storage& storage) {
  storage.annotation = AnnotationOfConverted(converted);
  if (converted == kTimestampMillis) storage.unit = TimeUnit::kMillis;
  if (storage.annotation == Annotation::kInteger) {
    storage.is_signed = converted >= kInt8;
    storage.precision = 8 << (converted - kUint8) % 4;
  }
}

Annotation AnnotationOfLogical(int logical) {
  switch (logical) {
    case kStringType:
    case kEnumType:
    case kJsonType:
      return Annotation::kString;
    case kMapType:
      return Annotation::kMap;
    case kListType:
      return Annotation::kList;
    case kDecimalType:
      return Annotation::kDecimal;
    case kDateType:
      return Annotation::kDate;
    case kTimestampType:
      return Annotation::kTimestamp;
    case kIntType:
      return Annotation::kInteger;
    case kNullType:
      return Annotation::kAlwaysNull;
    case kBsonType:
    case kUuidType:
      return Annotation::kNone;
    case kVariantType:
      return Annotation::kVariant;
    default:
      return Annotation::kOther;
  }
}

void ReadLogical(ThriftReader& in, Storage& storage) {
  in.Struct([&](int logical) {
    storage.annotation = AnnotationOfLogical(logical);
    in.Struct([&](int id) {
      if (logical == kDecimalType && id == 1) storage.scale = in.Int32();
      if (logical == kDecimalType && id == 2) storage.precision = in.Int32();
      if (logical == kIntType && id == 1) storage.precision = in.Int32();
      if (logical == kIntType && id == 2) storage.is_signed = in.Boolean();
      if (logical == kTimestampType && id == 1) storage.is_utc = in.Boolean();
      if (logical == kTimestampType && id == 2) {
        const int unit = in.UnionId();
        if (unit < 1 || unit > 3) storage.annotation = Annotation::kOther;
        storage.unit = static_cast<TimeUnit>(unit);
      }
    });
  });
}

struct TypeNumbers {
  std::optional<int> converted;
  std::optional<int> logical;
};

// Only for what bayou writes: signed integers, and timestamps in microseconds.
TypeNumbers NumbersOf(const Storage& storage) {
  switch (storage.annotation) {
    case Annotation::kString:
      return {kUtf8, kStringType};
    case Annotation::kInteger:
      return {kInt8 + std::countr_zero(storage.precision / 8U), kIntType};
    case Annotation::kDecimal:
      return {kDecimal, kDecimalType};
    case Annotation::kDate:
      return {kDate, kDateType};
    case Annotation::kTimestamp:
      return {kTimestampMicros, kTimestampType};
    case Annotation::kAlwaysNull:
      return {std::nullopt, kNullType};
    case Annotation::kList:
      return {kList, kListType};
    case Annotation::kMap:
      return {kMap, kMapType};
    default:
      return {};
  }
}

void WriteLogicalParameters(const Storage& storage, ThriftWriter& out) {
  if (storage.annotation == Annotation::kInteger) {
    out.Byte(1, static_cast<int8_t>(storage.precision));
    out.Boolean(2, storage.is_signed);
  } else if (storage.annotation == Annotation::kDecimal) {
    out.Int32(1, storage.scale);
    out.Int32(2, storage.precision);
  } else if (storage.annotation == Annotation::kTimestamp) {
    out.Boolean(1, storage.is_utc);
    out.Struct(2, [&] { out.EmptyStruct(static_cast<int>(storage.unit)); });
  }
}

template <typename Enum>
Enum ReadEnum(ThriftReader& in, Enum last) {
  const int64_t value = in.Count();
  Expect(value <= static_cast<int>(last), "its schema has an unknown type or repetition");
  return static_cast<Enum>(value);
}

}  // namespace

SchemaElement SchemaElement::Read(ThriftReader& in) {
  SchemaElement element;
  Storage& storage = element.storage;
  bool has_name = false;
  in.Struct([&](int id) {
    if (id == 1) storage.type = ReadEnum(in, PhysicalType::kFixedLenByteArray);
    if (id == 2) storage.length = in.Int32();
    if (id == 3) element.repetition = ReadEnum(in, Repetition::kRepeated);
    if (id == 4) element.name = in.Binary();
    if (id == 5) element.child_count = in.Count();
    if (id == 6) ApplyConverted(in.Int32(), storage);
    if (id == 7) storage.scale = in.Int32();
    if (id == 8 && storage.annotation != Annotation::kInteger) storage.precision = in.Int32();
    if (id == 9) element.id = in.Int32();
    if (id == 10) ReadLogical(in, storage);
    if (id == 1) element.is_group = false;
    has_name |= id == 4;
  });

  Expect(has_name, "a column has no name");
  if (element.child_count > 0) element.is_group = true;
  if (!element.is_group && storage.type == PhysicalType::kFixedLenByteArray) {
    Expect(storage.length > 0, "a fixed-length column has no length");
  }
  return element;
}

void SchemaElement::Write(ThriftWriter& out) const {
  const TypeNumbers numbers = NumbersOf(storage);
  out.Struct(ThriftWriter::kElement, [&] {
    if (!is_group) out.Int32(1, static_cast<int>(storage.type));
    if (storage.type == PhysicalType::kFixedLenByteArray) out.Int32(2, storage.length);
    if (repetition) out.Int32(3, static_cast<int>(*repetition));
    out.Binary(4, name);
    if (is_group) out.Int32(5, static_cast<int32_t>(child_count));
    if (numbers.converted) out.Int32(6, *numbers.converted);
    if (storage.annotation == Annotation::kDecimal) {
      out.Int32(7, storage.scale);
      out.Int32(8, storage.precision);
    }
    if (id) out.Int32(9, *id);
    if (!numbers.logical) return;
    out.Struct(
        10, [&] { out.Struct(*numbers.logical, [&] { WriteLogicalParameters(storage, out); }); });
  });
}

}  // namespace bayou::parquet
