#include "engine/kernels/json_reader.h"

#include <algorithm>
#include <utility>

#include "base/calendar.h"
#include "base/number_text.h"
#include "engine/kernels/base64.h"
#include "engine/kernels/cast.h"
#include "engine/kernels/schema_inference.h"
#include "engine/kernels/variant.h"

namespace bayou::engine {

using enum TypeId;
using Kind = Json::Kind;

bool JsonReader::Read(const Json& json, Target target) {
  const TypeId id = target.type().id();
  if (id == kVariant) {
    SetVariant(json, target);
    return true;
  }
  if (json.kind == Kind::kNull) return true;
  if (id == kString) {
    target.SetText(json.ToText());
    return true;
  }
  if (json.kind == Kind::kObject && id == kStruct) return ReadStruct(json, target);
  if (json.kind == (id == kMap ? Kind::kObject : Kind::kArray) && (id == kMap || id == kArray)) {
    return ReadList(json.children, target);
  }
  if (json.kind == Kind::kString) return ReadString(json.text, target);
  if (json.kind == Kind::kNumber) return ReadNumber(json, target);
  return json.kind == Kind::kBoolean && id == kBoolean && ConvertText(json.text, target, row_);
}

bool JsonReader::ReadList(std::span<const Json> children, Target target) {
  bool fits = true;
  target.StartList();
  for (const Json& child : children) {
    Target element = target;
    if (target.type().id() == kArray) {
      element = target.Append();
    } else {
      const auto [key, value] = target.AppendEntry();
      key.SetText(child.key);
      element = value;
    }
    if (Read(child, element)) continue;
    fits = false;
    if (element.Read().is_null()) {
      target.SetNull();
      return false;
    }
  }
  return fits;
}

bool JsonReader::ReadStruct(const Json& json, Target target) {
  const Schema& fields = target.type().fields();
  bool fits = true;
  if (!fields.empty()) target.Field(0);
  size_t next = 0;  // Keys mostly come in the order of the fields.
  for (const Json& child : json.children) {
    std::optional<size_t> position = next;
    if (next == fields.size() || fields[next].name != child.key) {
      position = std::ranges::find(fields, child.key, &Field::name) - fields.begin();
    }
    if (position == fields.size()) position = FindOtherField(fields, child.key);
    if (!position) continue;

    const Target value = target.Field(*position);
    if (!value.Read().is_null()) value.SetNull();
    fits &= Read(child, value);
    next = *position + 1;
  }
  return fits;
}

bool JsonReader::ReadString(std::string_view text, Target target) const {
  const DataType& type = target.type();
  if (type == kBinary) {
    const std::optional<std::string> bytes = FromBase64(text);
    if (bytes) target.SetText(*bytes);
    return bytes.has_value();
  }
  if (type.is_nested() || type.is_integral() || type == kBoolean || text.empty()) return false;
  if (type.is_floating() && std::ranges::any_of(text, IsDigit)) return false;
  std::string plain(text);
  if (type.id() == kDecimal) std::erase(plain, ',');
  return options_.Read(plain, target, row_);
}

bool JsonReader::ReadNumber(const Json& json, Target target) const {
  if (target.type().is_numeric()) return ConvertText(json.text, target, row_);
  const std::optional<int64_t> seconds = ParseInteger(json.text);
  if (target.type() != kTimestamp || !seconds) return false;
  target.SetInteger(static_cast<int64_t>(Int128{*seconds} * kMicrosPerSecond));
  return true;
}

DataType InferScalarType(const Json& json) {
  if (json.kind == Kind::kNull) return kVoid;
  if (json.kind != Kind::kNumber) return json.kind == Kind::kString ? kString : kBoolean;
  if (ParseInteger(json.text)) return kLong;
  const auto digits = static_cast<int>(std::ranges::count_if(json.text, IsDigit));
  return json.is_integer() && digits <= DataType::kMaxPrecision ? DataType::Decimal(digits, 0)
                                                                : kDouble;
}

DataType InferJsonType(const Json& json, const std::function<DataType(const Json&)>& scalar_type) {
  if (json.kind == Kind::kArray) {
    DataType element = kVoid;
    for (const Json& child : json.children) {
      element = MergeInferred(element, InferJsonType(child, scalar_type), kString);
    }
    return DataType::Array(element);
  }
  if (json.kind != Kind::kObject) return scalar_type(json);

  Schema fields;
  for (const Json& child : json.children) {
    DataType type = InferJsonType(child, scalar_type);
    if (type.id() == kStruct && type.fields().empty()) continue;
    fields.push_back({std::string(child.key), std::move(type)});
  }
  std::ranges::stable_sort(fields, {}, &Field::name);
  return DataType::Struct(std::move(fields));
}

}  // namespace bayou::engine
