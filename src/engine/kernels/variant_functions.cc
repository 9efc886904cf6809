// The functions and casts of variants.

#include <algorithm>

#include "base/text.h"
#include "engine/kernels/cast.h"
#include "engine/kernels/json_path.h"
#include "engine/kernels/json_tree.h"
#include "engine/kernels/row.h"
#include "engine/kernels/schema_inference.h"
#include "engine/kernels/variant.h"

namespace bayou::engine {
namespace {

using enum TypeId;

bool IsMoment(const DataType& type) { return type.id() >= kDate && type.id() <= kTimestampNtz; }

// Whether Spark has a cast between the two. Neither is an interval.
bool HasCast(const DataType& from, const DataType& to) {
  const auto is_number = [](const DataType& type) { return type.is_numeric() || type == kBoolean; };
  if (to.is_nested()) return false;
  if (from == to || from == kString || to == kString) return true;
  if ((is_number(from) && is_number(to)) || (IsMoment(from) && IsMoment(to))) return true;
  return (from.is_numeric() && to == kTimestamp) || (from == kTimestamp && to.is_numeric());
}

bool ConvertScalar(const Variant& from, Target to, Row& row) {
  const Scratch scalar = from.ToScalar();
  if (!HasCast(scalar.cell().type(), to.type())) return false;
  try {
    Convert(scalar.cell(), to, row);
  } catch (const Error&) {
    return false;
  }
  return !to.Read().is_null();
}

bool ConvertContainer(const Variant& from, Target to, Row& row) {
  const TypeId id = to.type().id();
  if (id == kString) {
    to.SetText(from.ToJson(row.zone()));
    return true;
  }
  if (from.is_array() ? id != kArray : id != kStruct && id != kMap) return false;
  if (id == kStruct) {
    for (size_t i = 0; i < to.type().fields().size(); ++i) {
      const Target field = to.Field(i);
      if (const auto part = from.Find(to.type().fields()[i].name))
        ConvertVariant(*part, field, row);
    }
    return true;
  }

  const std::vector<Variant> parts = from.Parts();
  to.StartList();
  for (size_t i = 0; i < parts.size(); ++i) {
    if (id == kArray) {
      ConvertVariant(parts[i], to.Append(), row);
    } else {
      const auto [key, value] = to.AppendEntry();
      key.BorrowText(from.key(i));
      ConvertVariant(parts[i], value, row);
    }
  }
  if (id == kMap) to.CheckKeys();
  return true;
}

void ParseJson(Row& row) {
  const Json* json = ParseFirstArgument(row, JsonParser::Syntax::kStandard);
  try {
    if (json) return SetVariant(*json, row.result());
  } catch (const Error& error) {
    Fail("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION", "Cannot parse {}. {}", Show(row[0]),
         error.message());
  }
  if (row.lenient()) return;
  Fail("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
       "{} is not JSON. try_parse_json gives NULL instead.", Show(row[0]));
}

std::vector<PathStep> ParseVariantPath(std::string_view text) {
  std::optional<std::vector<PathStep>> path = ParsePath(text);
  if (!path || std::ranges::count(*path, PathStep::Kind::kEveryElement, &PathStep::kind) > 0) {
    Fail("INVALID_VARIANT_GET_PATH", "'{}' is not a path such as $.a['b c'][0].", text);
  }
  return std::move(*path);
}

void VariantGet(Row& row) {
  const auto& path = row.Prepared<std::vector<PathStep>>(
      row[1].text(), [&] { return ParseVariantPath(row[1].text()); });
  std::optional<Variant> part = Variant(row[0]);
  for (const PathStep& step : path) {
    if (step.kind == PathStep::Kind::kField) {
      part = part->Find(step.name);
    } else {
      part = part->is_array() && step.index < part->size() ? std::optional((*part)[step.index])
                                                           : std::nullopt;
    }
    if (!part) return;
  }
  ConvertVariant(*part, row.result(), row);
}

void IsVariantNull(Row& row) {
  row.result().SetInteger(!row[0].is_null() && Variant(row[0]).is_null());
}

DataType InferType(const Variant& variant) {
  if (!variant.is_object() && !variant.is_array()) return variant.ToScalar().cell().type();
  DataType element = kVoid;
  Schema fields;
  for (const Variant& part : variant.Parts()) {
    if (variant.is_array()) element = MergeInferred(element, InferType(part), kVariant);
    if (variant.is_object())
      fields.push_back({std::string(variant.key(fields.size())), InferType(part)});
  }
  return variant.is_array() ? DataType::Array(element) : DataType::Struct(std::move(fields));
}

void SchemaOfVariant(Row& row) {
  row.result().SetText(SpellInferred(InferType(Variant(row[0])), "OBJECT", "VOID"));
}

constexpr Kernel kKernels[] = {
    {"parse_json", ParseJson},
    {"variant_get", VariantGet},
    {"is_variant_null", IsVariantNull, Kernel::kSeesNulls},
    {"schema_of_variant", SchemaOfVariant},
};

}  // namespace

void ConvertVariant(const Variant& from, Target to, Row& row) {
  if (to.type().id() == kVariant) return SetVariant(from, to);
  if (from.is_null()) return;
  const bool is_container = from.is_object() || from.is_array();
  if ((is_container ? ConvertContainer : ConvertScalar)(from, to, row) || row.lenient()) return;
  Scratch json(kString);
  json.target().SetText(from.ToJson(row.zone()));
  Fail("INVALID_VARIANT_CAST",
       "The variant {} cannot be cast to {}. try_variant_get gives NULL instead.",
       Show(json.cell()), ToUpper(to.type().ToString()));
}

Kernels VariantKernels() { return kKernels; }

}  // namespace bayou::engine
