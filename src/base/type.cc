#include "base/type.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace bayou {
namespace {

constexpr std::array<std::string_view, 2> kYearMonthUnits = {"year", "month"};
constexpr std::array<std::string_view, 4> kDayTimeUnits = {"day", "hour", "minute", "second"};

std::string SpellInterval(const DataType& type, std::span<const std::string_view> units) {
  if (type.first_unit() == type.last_unit()) return Format("interval {}", units[type.last_unit()]);
  return Format("interval {} to {}", units[type.first_unit()], units[type.last_unit()]);
}

std::string SpellStruct(const Schema& fields) {
  std::vector<std::string> parts;
  for (const Field& field : fields) {
    parts.push_back(field.name + ":" + field.type.ToString());
  }
  return "struct<" + Join(parts, ",") + ">";
}

}  // namespace

DataType::DataType(TypeId id) : id_(id) {
  if (id == TypeId::kYearMonthInterval) parameters_[1] = kYearMonthUnits.size() - 1;
  if (id == TypeId::kDayTimeInterval) parameters_[1] = kDayTimeUnits.size() - 1;
  if (id == TypeId::kVariant) {
    fields_ = std::make_shared<Schema>(
        Schema{{"value", TypeId::kBinary, false}, {"metadata", TypeId::kBinary, false}});
  }
}

DataType DataType::Decimal(int precision, int scale) {
  if (precision > kMaxPrecision) {
    Fail("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", "Decimal precision {} exceeds the maximum, {}.",
         precision, kMaxPrecision);
  }
  if (precision < 1 || scale < 0 || scale > precision) {
    Fail("UNSUPPORTED_DATATYPE",
         "DECIMAL({},{}) needs a precision of at least 1, and a scale from 0 to the precision.",
         precision, scale);
  }
  DataType type(TypeId::kDecimal);
  type.parameters_[0] = precision;
  type.parameters_[1] = scale;
  return type;
}

DataType DataType::Interval(TypeId id, int first_unit, int last_unit) {
  DataType type(id);
  type.parameters_[0] = first_unit;
  type.parameters_[1] = last_unit;
  return type;
}

DataType DataType::Struct(Schema fields) {
  return DataType(TypeId::kStruct).WithFields(std::move(fields));
}

DataType DataType::Array(DataType element, bool contains_null) {
  return DataType(TypeId::kArray).WithFields({{"element", std::move(element), contains_null}});
}

DataType DataType::Map(DataType key, DataType value, bool value_contains_null) {
  return DataType(TypeId::kMap)
      .WithFields(
          {{"key", std::move(key), false}, {"value", std::move(value), value_contains_null}});
}

const Schema& DataType::fields() const {
  static const Schema kNone;
  return fields_ ? *fields_ : kNone;
}

const DataType& DataType::element() const { return fields().at(0).type; }
const DataType& DataType::key() const { return fields().at(0).type; }
const DataType& DataType::value() const { return fields().at(1).type; }

DataType DataType::WithFields(Schema fields) const {
  DataType type = *this;
  type.fields_ = std::make_shared<Schema>(std::move(fields));
  return type;
}

std::string DataType::ToString() const {
  switch (id_) {
    case TypeId::kVoid:
      return "void";
    case TypeId::kBoolean:
      return "boolean";
    case TypeId::kByte:
      return "tinyint";
    case TypeId::kShort:
      return "smallint";
    case TypeId::kInteger:
      return "int";
    case TypeId::kLong:
      return "bigint";
    case TypeId::kFloat:
      return "float";
    case TypeId::kDouble:
      return "double";
    case TypeId::kDecimal:
      return Format("decimal({},{})", precision(), scale());
    case TypeId::kString:
      return "string";
    case TypeId::kBinary:
      return "binary";
    case TypeId::kDate:
      return "date";
    case TypeId::kTimestamp:
      return "timestamp";
    case TypeId::kTimestampNtz:
      return "timestamp_ntz";
    case TypeId::kYearMonthInterval:
      return SpellInterval(*this, kYearMonthUnits);
    case TypeId::kDayTimeInterval:
      return SpellInterval(*this, kDayTimeUnits);
    case TypeId::kStruct:
      return SpellStruct(fields());
    case TypeId::kArray:
      return Format("array<{}>", element().ToString());
    case TypeId::kMap:
      return Format("map<{},{}>", key().ToString(), value().ToString());
    case TypeId::kVariant:
      return "variant";
  }
  FailInternally("Unknown type");
}

bool DataType::operator==(const DataType& other) const {
  const auto same_field = [](const Field& left, const Field& right) {
    return left.name == right.name && left.type == right.type;
  };
  return id_ == other.id_ && std::ranges::equal(parameters_, other.parameters_) &&
         std::ranges::equal(fields(), other.fields(), same_field);
}

std::optional<size_t> FindField(const Schema& schema, std::string_view name) {
  for (size_t i = 0; i < schema.size(); ++i) {
    if (SameName(schema[i].name, name)) return i;
  }
  return std::nullopt;
}

}  // namespace bayou
