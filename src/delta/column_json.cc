#include "delta/column_json.h"

#include <cmath>

#include "delta/value_text.h"

namespace bayou::delta {
namespace {

bool IsSpelled(const Column& column, size_t row) {
  const TypeId id = column.type.id();
  return !column.IsNull(row) && id != TypeId::kBinary && id != TypeId::kVariant &&
         id != TypeId::kVoid;
}

void WritePrimitive(const Value& value, const DataType& type, JsonWriter& writer) {
  const bool is_bare = type.is_floating() ? std::isfinite(std::get<double>(value))
                                          : type.is_numeric() || type.id() == TypeId::kBoolean;
  if (type.id() == TypeId::kTimestampNtz) {
    writer.String(SpellIsoTime(std::get<int64_t>(value), 6));
  } else if (is_bare) {
    writer.Raw(SpellValue(value, type));
  } else {
    writer.String(SpellValue(value, type));
  }
}

void WriteStruct(const Column& column, size_t row, JsonWriter& writer) {
  writer.BeginObject();
  for (size_t i = 0; i < column.children.size(); ++i) {
    if (!IsSpelled(column.children[i], row)) continue;
    WriteRow(column.children[i], row, writer.Key(column.type.fields()[i].name));
  }
  writer.EndObject();
}

void WriteCollection(const Column& column, size_t row, JsonWriter& writer) {
  const bool is_map = column.type.id() == TypeId::kMap;
  const auto offsets = column.offsets.As<uint32_t>();
  is_map ? writer.BeginObject() : writer.BeginArray();
  for (uint32_t entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
    if (is_map) {
      const Column& keys = column.children[0];
      if (keys.type.id() != TypeId::kString) break;
      writer.Key(keys.StringAt(entry));
    }
    WriteRow(column.children.back(), entry, writer);
  }
  is_map ? writer.EndObject() : writer.EndArray();
}

}  // namespace

void WriteRow(const Column& column, size_t row, JsonWriter& writer) {
  if (!IsSpelled(column, row)) {
    writer.Null();
  } else if (column.type.id() == TypeId::kStruct) {
    WriteStruct(column, row, writer);
  } else if (column.type.is_nested()) {
    WriteCollection(column, row, writer);
  } else {
    WritePrimitive(column.ValueAt(row), column.type, writer);
  }
}

void AppendRow(const Json& json, Column& column) {
  const DataType& type = column.type;
  const bool is_nested = json.kind() == Json::Kind::kObject || json.kind() == Json::Kind::kArray;
  if (json.is_null() || is_nested != type.is_nested()) return column.AppendNulls(1);
  if (!is_nested) return column.Append(ParseValue(json.text(), type, TimeZone()).value_or(Value()));

  if (type.id() == TypeId::kStruct) {
    for (size_t i = 0; i < column.children.size(); ++i) {
      AppendRow(json[type.fields()[i].name], column.children[i]);
    }
  } else {
    for (const Json& entry : json) {
      if (type.id() == TypeId::kMap) column.children[0].Append(std::string(entry.key()));
      AppendRow(entry, column.children.back());
    }
    column.offsets.AppendValue(CheckedOffset(column.children[0].size));
  }
  column.AppendNullFlags(nullptr, 1);
}

}  // namespace bayou::delta
