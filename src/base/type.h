// Spark's data types, which are also Delta's.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bayou {

enum class TypeId : uint8_t {
  kVoid,  // The type of a bare NULL.
  kBoolean,
  kByte,
  kShort,
  kInteger,
  kLong,
  kFloat,
  kDouble,
  kDecimal,
  kString,
  kBinary,
  kDate,               // Days since 1970-01-01, in the proleptic Gregorian calendar.
  kTimestamp,          // Microseconds since 1970-01-01 00:00 UTC.
  kTimestampNtz,       // The same count, for a wall clock in no zone.
  kYearMonthInterval,  // Months.
  kDayTimeInterval,    // Microseconds.
  kStruct,
  kArray,
  kMap,
  kVariant,
};

struct Field;
using Schema = std::vector<Field>;

// An immutable value, cheap to copy. Every nested type is a list of fields: a struct's own, an
// array's "element", a map's "key" and "value", or a variant's binary "value" and "metadata".
class DataType {
 public:
  static constexpr int kMaxPrecision = 38;

  // A type without parameters, or an interval over all of its units. Implicit, so that a TypeId
  // can stand for its type.
  DataType(TypeId id = TypeId::kVoid);

  static DataType Decimal(int precision, int scale);
  // Units count from 0: YEAR, MONTH; or DAY, HOUR, MINUTE, SECOND.
  static DataType Interval(TypeId id, int first_unit, int last_unit);
  static DataType Struct(Schema fields);
  static DataType Array(DataType element, bool contains_null = true);
  static DataType Map(DataType key, DataType value, bool value_contains_null = true);

  TypeId id() const { return id_; }
  int precision() const { return parameters_[0]; }
  int scale() const { return parameters_[1]; }
  int first_unit() const { return parameters_[0]; }
  int last_unit() const { return parameters_[1]; }

  // Empty unless the type is nested.
  const Schema& fields() const;
  const DataType& element() const;
  const DataType& key() const;
  const DataType& value() const;

  // The same kind of nested type, over other fields.
  DataType WithFields(Schema fields) const;

  bool is_nested() const { return id_ >= TypeId::kStruct; }
  bool is_integral() const { return id_ >= TypeId::kByte && id_ <= TypeId::kLong; }
  bool is_floating() const { return id_ == TypeId::kFloat || id_ == TypeId::kDouble; }
  bool is_numeric() const { return id_ >= TypeId::kByte && id_ <= TypeId::kDecimal; }

  // As Spark's `typeof` spells it: "bigint", "decimal(12,2)", "struct<a:int>".
  std::string ToString() const;

  // Compares field names exactly, and ignores nullability and field metadata.
  bool operator==(const DataType& other) const;

 private:
  TypeId id_;
  uint8_t parameters_[2] = {0, 0};
  std::shared_ptr<const Schema> fields_;
};

struct Field {
  std::string name;
  DataType type;
  bool nullable = true;
  // Spark's field metadata. Each value is JSON text, so that unknown entries survive unchanged.
  std::map<std::string, std::string> metadata;
  // The Parquet field id. Only the physical schema of a table with column mapping has them.
  std::optional<int32_t> id;
};

// The position of the first field called `name`, ignoring case.
std::optional<size_t> FindField(const Schema& schema, std::string_view name);

}  // namespace bayou
