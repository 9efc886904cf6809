// JSON to and from typed values.

#include <algorithm>
#include <cmath>

#include "base/calendar.h"
#include "base/text.h"
#include "engine/kernels/base64.h"
#include "engine/kernels/cast.h"
#include "engine/kernels/decimal.h"
#include "engine/kernels/json_tree.h"
#include "engine/kernels/row.h"
#include "engine/kernels/schema_inference.h"
#include "engine/kernels/text_options.h"
#include "engine/kernels/variant.h"

namespace bayou::engine {
namespace {

using enum TypeId;
using Kind = Json::Kind;

class Reader {
 public:
  explicit Reader(Row& row) : row_(row), options_(TextOptions::Of(row)) {}

  // Returns whether all of `json` fits the type. A field that does not is left NULL.
  bool Read(const Json& json, Target target) const {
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

  // An element that does not fit makes the whole NULL, unless it is a struct that fits in part.
  bool ReadList(std::span<const Json> children, Target target) const {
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

 private:
  bool ReadStruct(const Json& json, Target target) const {
    const Schema& fields = target.type().fields();
    bool fits = true;
    target.Field(0);
    for (const Json& child : json.children) {
      const auto field = std::ranges::find(fields, child.key, &Field::name);
      if (field == fields.end()) continue;
      const Target value = target.Field(field - fields.begin());
      value.SetNull();
      fits &= Read(child, value);
    }
    return fits;
  }

  bool ReadString(std::string_view text, Target target) const {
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

  bool ReadNumber(const Json& json, Target target) const {
    if (target.type().is_numeric()) return ConvertText(json.text, target, row_);
    const std::optional<int64_t> seconds = ParseInteger(json.text);
    if (target.type() != kTimestamp || !seconds) return false;
    target.SetInteger(static_cast<int64_t>(Int128{*seconds} * kMicrosPerSecond));
    return true;
  }

  Row& row_;
  const TextOptions& options_;
};

void FromJson(Row& row) {
  const Reader reader(row);
  if (TrimBlanks(row[0].text()).empty()) return;
  const Target result = row.result();
  const DataType& type = result.type();
  const Json* json = ParseFirstArgument(row, JsonParser::Syntax::kRelaxedNumbers);
  if (json && (json->kind != Kind::kNull || type == kVariant)) {
    const bool lone_element =
        json->kind == Kind::kObject && type.id() == kArray && type.element().id() == kStruct;
    if (lone_element ? reader.ReadList({json, 1}, result) : reader.Read(*json, result)) return;
  }

  TextOptions::Of(row).HandleMalformed(row);
}

void AppendJson(Cell value, const TextOptions& options, Row& row, std::string& text);

void AppendNested(Cell value, const TextOptions& options, Row& row, std::string& text) {
  const DataType& type = value.type();
  const size_t count = type.id() == kStruct ? type.fields().size() : value.size();
  text += type.id() == kArray ? '[' : '{';
  const size_t start = text.size();
  for (size_t i = 0; i < count; ++i) {
    const Cell member = type.id() == kStruct ? value.field(i)
                        : type.id() == kMap  ? value.value(i)
                                             : value[i];
    if (type.id() == kStruct && member.is_null() && options.ignore_null_fields) continue;
    if (text.size() > start) text += ',';
    if (type.id() == kStruct) text += QuoteLikeJackson(type.fields()[i].name) + ':';
    if (type.id() == kMap) text += QuoteLikeJackson(Spell(value[i], row)) + ':';
    AppendJson(member, options, row, text);
  }
  text += type.id() == kArray ? ']' : '}';
}

// As Java's BigDecimal.toString, which gives a very small number an exponent.
std::string SpellLikeBigDecimal(Cell value) {
  constexpr int kSmallestPlainExponent = -6;
  const BigDecimal number = ToBigDecimal(value);
  std::string digits = number.digits.empty() ? "0" : number.digits;
  const int64_t exponent = std::ssize(digits) - number.scale - 1;
  if (exponent >= kSmallestPlainExponent)
    return SpellDecimal(value.decimal(), value.type().scale());
  if (digits.size() > 1) digits.insert(1, ".");
  return Format("{}{}E{}", number.negative ? "-" : "", digits, exponent);
}

void AppendJson(Cell value, const TextOptions& options, Row& row, std::string& text) {
  const DataType& type = value.type();
  if (value.is_null() || type.is_integral() || type == kBoolean ||
      (type.is_floating() && std::isfinite(value.real()))) {
    text += Spell(value, row);
  } else if (type.id() == kDecimal) {
    text += SpellLikeBigDecimal(value);
  } else if (type.id() == kVariant) {
    text += Variant(value).ToJson(row.zone());
  } else if (type.is_nested()) {
    AppendNested(value, options, row, text);
  } else if (type.id() >= kDate && type.id() <= kTimestampNtz) {
    text += QuoteLikeJackson(options.SpellMoment(value, row));
  } else {
    text += QuoteLikeJackson(type == kBinary ? ToBase64(value.text()) : Spell(value, row));
  }
}

void ToJson(Row& row) {
  std::string text;
  AppendJson(row[0], TextOptions::Of(row), row, text);
  row.result().SetText(text);
}

DataType InferType(const Json& json) {
  if (json.kind == Kind::kArray) {
    DataType element = kVoid;
    for (const Json& child : json.children) {
      element = MergeInferred(element, InferType(child), kString);
    }
    return DataType::Array(element);
  }
  if (json.kind == Kind::kObject) {
    Schema fields;
    for (const Json& child : json.children) {
      const DataType type = InferType(child);
      if (type != DataType::Struct({})) fields.push_back({std::string(child.key), type});
    }
    std::ranges::stable_sort(fields, {}, &Field::name);
    return DataType::Struct(std::move(fields));
  }
  if (json.kind != Kind::kNumber)
    return json.kind == Kind::kNull ? kVoid : json.kind == Kind::kString ? kString : kBoolean;
  if (ParseInteger(json.text)) return kLong;
  const auto digits = static_cast<int>(std::ranges::count_if(json.text, IsDigit));
  return json.is_integer() && digits <= DataType::kMaxPrecision ? DataType::Decimal(digits, 0)
                                                                : kDouble;
}

void SchemaOfJson(Row& row) {
  const Json* json = ParseFirstArgument(row, JsonParser::Syntax::kRelaxedNumbers);
  if (!json && !TrimBlanks(row[0].text()).empty()) {
    Fail("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION", "{} is not JSON.", Show(row[0]));
  }
  row.result().SetText(SpellInferred(json ? InferType(*json) : kVoid, "STRUCT", "STRING"));
}

constexpr Kernel kKernels[] = {
    {"from_json", FromJson},
    {"to_json", ToJson},
    {"schema_of_json", SchemaOfJson},
};

}  // namespace

Kernels JsonKernels() { return kKernels; }

}  // namespace bayou::engine
