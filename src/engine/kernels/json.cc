// JSON to and from typed values.

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "engine/kernels/base64.h"
#include "engine/kernels/cast.h"
#include "engine/kernels/decimal.h"
#include "engine/kernels/json_reader.h"
#include "engine/kernels/json_tree.h"
#include "engine/kernels/row.h"
#include "engine/kernels/schema_inference.h"
#include "engine/kernels/text_options.h"
#include "engine/kernels/variant.h"

namespace bayou::engine {
namespace {

using enum TypeId;
using Kind = Json::Kind;

void FromJson(Row& row) {
  JsonReader reader(TextOptions::Of(row), row);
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

// As Java's BigDecimal.toString, which gives a very small number an exponent.
std::string SpellLikeBigDecimal(Cell value) {
  constexpr int kSmallestPlainExponent = -6;
  const int scale = value.type().scale();
  if (-scale >= kSmallestPlainExponent) return SpellDecimal(value.decimal(), scale);

  const BigDecimal number = ToBigDecimal(value);
  std::string digits = number.digits.empty() ? "0" : number.digits;
  const int64_t exponent = std::ssize(digits) - number.scale - 1;
  if (exponent >= kSmallestPlainExponent) return SpellDecimal(value.decimal(), scale);
  if (digits.size() > 1) digits.insert(1, ".");
  return Format("{}{}E{}", number.negative ? "-" : "", digits, exponent);
}

// A field's name as JSON, with its colon, and those of the fields in its type.
struct Label {
  explicit Label(const Field& field) {
    AppendJsonString(field.name, text);
    text += ':';
    for (const Field& child : field.type.fields()) {
      children.emplace_back(child);
    }
  }

  std::string text;
  std::vector<Label> children;
};

// Spells the first argument, row after row.
class JsonWriter {
 public:
  explicit JsonWriter(Row& row)
      : row_(row), options_(TextOptions::Of(row)), root_(Field{"", row[0].type()}) {}

  // Valid until the next call.
  std::string_view Write() {
    text_.clear();
    Append(row_[0], root_);
    return text_;
  }

 private:
  void Append(Cell value, const Label& label) {
    if (value.is_null()) {
      text_ += "null";
    } else if (value.type().id() == kStruct) {
      AppendStruct(value, label);
    } else if (value.type().id() == kArray || value.type().id() == kMap) {
      AppendList(value, label);
    } else {
      AppendPrimitive(value);
    }
  }

  void AppendStruct(Cell value, const Label& label) {
    text_ += '{';
    const size_t start = text_.size();
    for (size_t i = 0; i < label.children.size(); ++i) {
      if (value.field(i).is_null() && options_.ignore_null_fields) continue;
      if (text_.size() > start) text_ += ',';
      text_ += label.children[i].text;
      Append(value.field(i), label.children[i]);
    }
    text_ += '}';
  }

  void AppendList(Cell value, const Label& label) {
    const bool is_map = value.type().id() == kMap;
    text_ += is_map ? '{' : '[';
    for (size_t i = 0; i < value.size(); ++i) {
      if (i > 0) text_ += ',';
      if (is_map) {
        AppendJsonString(Spell(value[i], row_), text_);
        text_ += ':';
      }
      Append(is_map ? value.value(i) : value[i], label.children.back());
    }
    text_ += is_map ? '}' : ']';
  }

  void AppendPrimitive(Cell value) {
    const DataType& type = value.type();
    if (type.id() == kString) {
      AppendJsonString(value.text(), text_);
    } else if (type.is_integral() || type.id() == kBoolean ||
               (type.is_floating() && std::isfinite(value.real()))) {
      text_ += Spell(value, row_);
    } else if (type.id() == kDecimal) {
      text_ += SpellLikeBigDecimal(value);
    } else if (type.id() == kVariant) {
      text_ += Variant(value).ToJson(row_.zone());
    } else if (type.id() == kBinary) {
      AppendJsonString(ToBase64(value.text()), text_);
    } else {
      unquoted_.clear();
      options_.Append(value, row_, unquoted_);
      AppendJsonString(unquoted_, text_);
    }
  }

  Row& row_;
  TextOptions options_;
  Label root_;
  std::string text_;
  std::string unquoted_;
};

void ToJson(Row& row) {
  row.result().SetText(row.Prepared<JsonWriter>("", [&] { return JsonWriter(row); }).Write());
}

void SchemaOfJson(Row& row) {
  const Json* json = ParseFirstArgument(row, JsonParser::Syntax::kRelaxedNumbers);
  if (!json && !TrimBlanks(row[0].text()).empty()) {
    Fail("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION", "{} is not JSON.", Show(row[0]));
  }
  row.result().SetText(SpellInferred(json ? InferJsonType(*json) : kVoid, "STRUCT", "STRING"));
}

constexpr Kernel kKernels[] = {
    {"from_json", FromJson},
    {"to_json", ToJson},
    {"schema_of_json", SchemaOfJson},
};

}  // namespace

Kernels JsonKernels() { return kKernels; }

}  // namespace bayou::engine
