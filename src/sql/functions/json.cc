// JSON, CSV and variants.

#include <algorithm>

#include "base/error.h"
#include "sql/functions/coercion.h"
#include "sql/functions/table.h"

namespace bayou::sql {
namespace {

using enum TypeId;

// Replaces an argument that spells a type by nothing, and returns that type.
DataType TakeType(Invocation& call, size_t position) {
  const Value text = call[position].foldable ? call.Constant(position) : Value();
  if (IsNull(text)) {
    Fail("INVALID_SCHEMA.NON_STRING_LITERAL", "The schema of `{}` must be a constant string.",
         call.name);
  }
  call.arguments.erase(call.arguments.begin() + static_cast<ptrdiff_t>(position));
  DataType type = call.context.parse_type(std::get<std::string>(text));
  CheckStructs(type);
  return type;
}

// Leaves a constant map of strings as the second argument.
void PrepareOptions(Invocation& call) {
  const DataType type = DataType::Map(kString, kString);
  if (call.size() == 1) call.arguments.push_back(call.Kernel("map", type, {}));
  if (!call[1].foldable || (call[1].type != type && call[1].type.key() != kVoid)) {
    Fail("INVALID_OPTIONS.NON_MAP_FUNCTION",
         "The options of `{}` must be constant strings: map('name', 'value').", call.name);
  }
  call.CastTo(1, type);
}

bool HasOnlyStringKeys(const DataType& type) {
  if (type.id() == kMap && type.key() != kString) return false;
  return std::ranges::all_of(type.fields(), HasOnlyStringKeys, &Field::type);
}

Term FromJson(Invocation& call) {
  const DataType type = TakeType(call, 1);
  if (!type.is_nested()) call.Mismatch("INVALID_JSON_SCHEMA", "reads a struct, an array or a map");
  if (!HasOnlyStringKeys(type)) call.Mismatch("INVALID_JSON_MAP_KEY_TYPE", "needs string keys");
  PrepareOptions(call);
  return call.Kernel(type);
}

void RequireFlatStruct(const Invocation& call, const DataType& type) {
  if (type.id() != kStruct)
    Fail("INVALID_SCHEMA.NON_STRUCT_TYPE", "`{}` needs a struct.", call.name);
  if (std::ranges::any_of(type.fields(), &DataType::is_nested, &Field::type)) {
    Fail("UNSUPPORTED_DATATYPE", "`{}` does not support nested fields.", call.name);
  }
}

Term FromCsv(Invocation& call) {
  const DataType type = TakeType(call, 1);
  RequireFlatStruct(call, type);
  PrepareOptions(call);
  return call.Kernel(type);
}

Term ToText(Invocation& call) {
  if (call.target() == "to_csv") RequireFlatStruct(call, call[0].type);
  PrepareOptions(call);
  return call.Kernel(kString);
}

Term VariantGet(Invocation& call) {
  const DataType type = call.size() == 3 ? TakeType(call, 2) : kVariant;
  if (!CanCast(kVariant, type)) {
    call.Mismatch("CAST_WITHOUT_SUGGESTION", Format("cannot give {}", Describe(type)));
  }
  return call.Kernel(type);
}

Term ToVariant(Invocation& call) {
  const DataType& type = call[0].type;
  if (!HasOnlyStringKeys(type) || Contains(type, kDayTimeInterval) ||
      Contains(type, kYearMonthInterval)) {
    call.Mismatch("CAST_WITHOUT_SUGGESTION", "needs string keys, and no intervals");
  }
  return call.Kernel(kVariant);
}

constexpr Function kFunctions[] = {
    {"get_json_object", "string, string", ByKernel<kString>},
    {"json_array_length", "string", ByKernel<kInteger>},
    {"json_object_keys", "string", ByKernelGivingStrings},
    {"from_json", "string, string, map?", FromJson},
    {"to_json", "struct|array|map|variant, map?", ToText},
    {"schema_of_json", "string", ByKernel<kString>},
    {"from_csv", "string, string, map?", FromCsv},
    {"to_csv", "struct, map?", ToText},
    {"parse_json", "string", ByKernel<kVariant>},
    {"try_parse_json", "string", ByKernel<kVariant>},
    {"variant_get", "variant, string, string?", VariantGet},
    {"try_variant_get", "variant, string, string?", VariantGet},
    {"is_variant_null", "variant", ByKernel<kBoolean>},
    {"to_variant_object", "struct|array|map", ToVariant, "cast"},
    {"schema_of_variant", "variant", ByKernel<kString>},
};

}  // namespace

Family JsonFunctions() { return {"JSON, CSV and variants", FunctionKind::kScalar, kFunctions}; }

}  // namespace bayou::sql
