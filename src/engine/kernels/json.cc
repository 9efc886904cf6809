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
