#include "delta/schema_json.h"

#include <array>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/json_writer.h"
#include "base/number_text.h"
#include "delta/json.h"

namespace bayou::delta {
namespace {

// The other primitive types are spelled as in SQL.
constexpr std::array<std::pair<std::string_view, TypeId>, 4> kIntegerNames = {{
    {"byte", TypeId::kByte},
    {"short", TypeId::kShort},
    {"integer", TypeId::kInteger},
    {"long", TypeId::kLong},
}};

std::string NameOf(const DataType& type) {
  for (const auto& [name, id] : kIntegerNames) {
    if (type.id() == id) return std::string(name);
  }
  return type.ToString();
}

// Every type that has a name, apart from the decimals.
std::map<std::string, DataType, std::less<>> NameTypes() {
  std::vector<DataType> types = {
      TypeId::kVoid, TypeId::kBoolean,   TypeId::kByte,    TypeId::kShort,       TypeId::kInteger,
      TypeId::kLong, TypeId::kFloat,     TypeId::kDouble,  TypeId::kString,      TypeId::kBinary,
      TypeId::kDate, TypeId::kTimestamp, TypeId::kVariant, TypeId::kTimestampNtz};
  for (const DataType whole : {TypeId::kYearMonthInterval, TypeId::kDayTimeInterval}) {
    for (int last = 0; last <= whole.last_unit(); ++last) {
      for (int first = 0; first <= last; ++first) {
        types.push_back(DataType::Interval(whole.id(), first, last));
      }
    }
  }

  std::map<std::string, DataType, std::less<>> names = {{"null", TypeId::kVoid},
                                                        {"decimal", DataType::Decimal(10, 0)}};
  for (const DataType& type : types) {
    names.emplace(NameOf(type), type);
  }
  return names;
}

DataType ReadNamedType(std::string_view name) {
  static const auto kTypes = NameTypes();
  if (const auto known = kTypes.find(name); known != kTypes.end()) return known->second;
  if (name.starts_with("varchar(") || name.starts_with("char(")) return TypeId::kString;

  constexpr std::string_view kDecimal = "decimal(";
  const size_t comma = name.find(',');
  if (name.starts_with(kDecimal) && name.ends_with(')') && comma != std::string_view::npos) {
    const auto number = [&](size_t first, size_t end) {
      return ParseInteger(name.substr(first, end - first)).value_or(-1);
    };
    const int64_t precision = number(kDecimal.size(), comma);
    const int64_t scale = number(comma + 1, name.size() - 1);
    if (scale >= 0 && scale <= precision && precision <= DataType::kMaxPrecision) {
      return DataType::Decimal(precision, scale);
    }
  }
  Fail("UNSUPPORTED_DATATYPE", "The schema has the type {}, which bayou does not support.",
       QuoteJson(name));
}

DataType ReadType(const Json& json, int depth);

Field ReadField(const Json& json, int depth) {
  Field field{.name = json["name"].String(),
              .type = ReadType(json["type"], depth),
              .nullable = json["nullable"].IfBoolean().value_or(true)};
  for (const Json& entry : json["metadata"]) {
    field.metadata.emplace(entry.key(), entry.ToJson());
  }
  return field;
}

DataType ReadType(const Json& json, int depth) {
  if (json.kind() != Json::Kind::kObject) return ReadNamedType(json.String());
  if (depth > kMaxTypeDepth) {
    Fail("DELTA_INVALID_SCHEMA", "The schema nests more than {} types deep.", kMaxTypeDepth);
  }

  const std::string kind = json["type"].String();
  if (kind == "array") {
    return DataType::Array(ReadType(json["elementType"], depth + 1),
                           json["containsNull"].IfBoolean().value_or(true));
  }
  if (kind == "map") {
    return DataType::Map(ReadType(json["keyType"], depth + 1),
                         ReadType(json["valueType"], depth + 1),
                         json["valueContainsNull"].IfBoolean().value_or(true));
  }
  if (kind == "udt") return ReadType(json["sqlType"], depth + 1);
  if (kind != "struct") return ReadNamedType(kind);

  Schema fields;
  for (const Json& field : json["fields"]) {
    fields.push_back(ReadField(field, depth + 1));
  }
  return DataType::Struct(std::move(fields));
}

void WriteType(const DataType& type, JsonWriter& writer);

void WriteStruct(const Schema& fields, JsonWriter& writer) {
  writer.BeginObject().Key("type").String("struct").Key("fields").BeginArray();
  for (const Field& field : fields) {
    writer.BeginObject().Key("name").String(field.name);
    WriteType(field.type, writer.Key("type"));
    writer.Key("nullable").Boolean(field.nullable).Key("metadata").BeginObject();
    for (const auto& [key, json] : field.metadata) {
      writer.Key(key).Raw(json);
    }
    writer.EndObject().EndObject();
  }
  writer.EndArray().EndObject();
}

void WriteType(const DataType& type, JsonWriter& writer) {
  switch (type.id()) {
    case TypeId::kStruct:
      WriteStruct(type.fields(), writer);
      break;
    case TypeId::kArray:
      writer.BeginObject().Key("type").String("array");
      WriteType(type.element(), writer.Key("elementType"));
      writer.Key("containsNull").Boolean(type.fields()[0].nullable).EndObject();
      break;
    case TypeId::kMap:
      writer.BeginObject().Key("type").String("map");
      WriteType(type.key(), writer.Key("keyType"));
      WriteType(type.value(), writer.Key("valueType"));
      writer.Key("valueContainsNull").Boolean(type.fields()[1].nullable).EndObject();
      break;
    default:
      writer.String(NameOf(type));
  }
}

}  // namespace

std::string SchemaToJson(const Schema& schema) {
  JsonWriter writer;
  WriteStruct(schema, writer);
  return writer.Finish();
}

std::string TypeToJson(const DataType& type) {
  JsonWriter writer;
  WriteType(type, writer);
  return writer.Finish();
}

Schema SchemaFromJson(std::string_view json) {
  const DataType type = TypeFromJson(json);
  if (type.id() != TypeId::kStruct) Fail("DELTA_INVALID_SCHEMA", "The schema is not a struct.");
  return type.fields();
}

DataType TypeFromJson(std::string_view json) {
  try {
    return ReadType(JsonParser().Parse(json), 0);
  } catch (const Error& error) {
    if (error.error_class() != "MALFORMED_JSON") throw;
    Fail("DELTA_INVALID_SCHEMA", "The schema cannot be read. {}", error.message());
  }
}

std::optional<std::string> MetadataText(const Field& field, std::string_view key) {
  const auto entry = field.metadata.find(std::string(key));
  if (entry == field.metadata.end() || !entry->second.starts_with('"')) return std::nullopt;
  const std::string& json = entry->second;
  if (json.find('\\') == std::string::npos) return json.substr(1, json.size() - 2);
  return JsonParser().Parse(json).String();
}

}  // namespace bayou::delta
