// Arrays, and access to the parts of any nested value.

#include <algorithm>

#include "base/error.h"
#include "base/interval_text.h"
#include "sql/functions/coercion.h"
#include "sql/functions/compose.h"
#include "sql/functions/literal.h"
#include "sql/functions/table.h"

namespace bayou::sql {
namespace {

using enum TypeId;

Term MakeArray(Invocation& call) {
  const DataType type = DataType::Array(call.Unify());
  Term term = Native("list_value({})", type, call.arguments);
  term.nullable = false;
  return call.size() == 0 ? NativeCast(term, type) : term;
}

// Gives the first field of the container, its elements or keys, one type with the argument at
// `position`.
void UnifyWithContents(Invocation& call, size_t position, bool widen_decimals = false) {
  Schema fields = call[0].type.fields();
  const std::optional<DataType> common =
      WiderType(fields[0].type, call[position].type,
                {.promote_strings = false, .widen_decimals = widen_decimals});
  if (!common) call.Mismatch("ARRAY_FUNCTION_DIFF_TYPES", "needs a value of the container's type");
  fields[0].type = *common;
  fields[0].nullable |= call[0].type.id() == kArray;
  call.CastTo(0, call[0].type.WithFields(std::move(fields)));
  call.CastTo(position, *common);
}

size_t FindNamedField(Invocation& call, const DataType& type) {
  const auto* name = call[1].literal ? std::get_if<std::string>(&*call[1].literal) : nullptr;
  if (!name) Fail("INVALID_EXTRACT_FIELD_TYPE", "The name of a field must be a string literal.");
  return RequireField(type, *name);
}

Term MapValue(Invocation& call) {
  UnifyWithContents(call, 1);
  return call.Kernel("map_value", call[0].type.value(), call.arguments);
}

Term Subscript(Invocation& call) {
  const DataType base = call[0].type;
  if (base.id() == kStruct) return GetField(call[0], FindNamedField(call, base));
  if (base.id() == kMap) {
    const DataType& given = call[1].type;
    const bool converts = given == kString || base.key() == kString ||
                          (given.is_numeric() && base.key().is_numeric());
    if (converts && IsAtomic(given) && IsAtomic(base.key())) call.CastTo(1, base.key());
    return MapValue(call);
  }
  if (base.id() != kArray) {
    Fail("INVALID_EXTRACT_BASE_FIELD_TYPE", "A value of type {} has no fields or elements.",
         Describe(base));
  }
  if (base.element().id() == kStruct && call[1].type == kString) {
    const size_t position = FindNamedField(call, base.element());
    Term fields = TransformArray(call[0], call.context,
                                 [&](const Term& element) { return GetField(element, position); });
    fields.name = base.element().fields()[position].name;
    return fields;
  }
  call.Coerce(1, "integral");
  return call.Kernel("subscript", base.element(), call.arguments);
}

Term ElementAt(Invocation& call) {
  if (call[0].type.id() == kMap) return MapValue(call);
  if (call[1].type == kLong || !call[1].type.is_integral())
    call.Mismatch("UNEXPECTED_INPUT_TYPE", "needs an INT position");
  call.Coerce(1, "int");
  // An index of 0 is an error even for try_element_at.
  const std::string kernel(call.function.name);
  return Kernel({kernel, call[0].type.element()}, call.arguments);
}

Term Get(Invocation& call) { return call.Kernel(call[0].type.element()); }

Term Size(Invocation& call) {
  return Native(call[0].type.id() == kMap ? "cardinality({})::INTEGER" : "length({})::INTEGER",
                kInteger, call.arguments);
}

// The result is a `kResult`, or with kArray another array.
template <TypeId kResult>
Term Search(Invocation& call) {
  if (call[1].type == kVoid && kResult != kArray && call.target() != "array_position") {
    call.Mismatch("NULL_TYPE", "cannot search for an untyped NULL");
  }
  UnifyWithContents(call, 1, kResult == kBoolean);
  call.RequireOrderable(call[1].type);
  return call.Kernel(kResult == kArray ? call[0].type : kResult);
}

Term AddElement(Invocation& call) {
  UnifyWithContents(call, call.size() - 1);
  return call.Kernel(call[0].type);
}

Term Ordered(Invocation& call) {
  call.RequireOrderable(call[0].type);
  return call.Kernel(call[0].type);
}

Term Extreme(Invocation& call) {
  call.RequireOrderable(call[0].type);
  return Get(call);
}

Term SetOperation(Invocation& call) {
  if (!WiderType(call[0].type, call[1].type, {.promote_strings = false, .widen_decimals = false})) {
    call.Mismatch("BINARY_ARRAY_DIFF_TYPES", "needs arrays of one type");
  }
  const DataType type = call.Unify();
  call.RequireOrderable(type);
  return call.Kernel(call.target() == "arrays_overlap" ? kBoolean : type);
}

Term JoinElements(Invocation& call) {
  if (call[0].type.element().is_nested()) call.Mismatch("UNEXPECTED_INPUT_TYPE", "needs strings");
  call.CastTo(0, DataType::Array(kString));
  return call.Kernel(kString);
}

Term Flatten(Invocation& call) {
  if (call[0].type.element().id() != kArray) {
    call.Mismatch("UNEXPECTED_INPUT_TYPE", "needs an array of arrays");
  }
  return Get(call);
}

Term Repeat(Invocation& call) { return call.Kernel(DataType::Array(call[0].type)); }

Term Zip(Invocation& call) {
  Schema fields;
  for (size_t i = 0; i < call.size(); ++i) {
    fields.push_back(
        {call[i].name.empty() ? std::to_string(i) : call[i].name, call[i].type.element()});
  }
  return call.Kernel(DataType::Array(CheckedStruct(std::move(fields))));
}

Term Sequence(Invocation& call) {
  const bool has_interval =
      call.size() == 3 && (IsInterval(call[2].type) || call[2].type == CalendarIntervalType());
  Term step = call.arguments.back();
  if (has_interval) call.arguments.pop_back();
  const DataType type = call.Unify();
  if (IsDatetime(type) ? call.size() == 3 : has_interval || !type.is_integral()) {
    call.Mismatch("SEQUENCE_WRONG_INPUT_TYPES", "needs integers, or two moments and an interval");
  }
  if (has_interval) call.arguments.push_back(std::move(step));
  return call.Kernel(IsDatetime(type) ? "sequence_of_moments" : "sequence", DataType::Array(type),
                     call.arguments);
}

constexpr Function kFunctions[] = {
    {"array", "any...", MakeArray},
    {"[]", "any, any", Subscript},
    {"element_at", "array|map, any", ElementAt},
    {"try_element_at", "array|map, any", ElementAt},
    {"get", "array, int", Get},
    {"size", "array|map", Size},
    {"cardinality", "array|map", Size},
    {"array_size", "array", Size},
    {"array_contains", "array, any", Search<kBoolean>},
    {"map_contains_key", "map, any", Search<kBoolean>},
    {"array_position", "array, any", Search<kLong>},
    {"array_remove", "array, any", Search<kArray>},
    {"array_append", "array, any", AddElement},
    {"array_prepend", "array, any", AddElement},
    {"array_insert", "array, int, any", AddElement},
    {"array_compact", "array", ByKernelKeepingType},
    {"array_distinct", "array", Ordered},
    {"array_union", "array, array", SetOperation},
    {"array_intersect", "array, array", SetOperation},
    {"array_except", "array, array", SetOperation},
    {"arrays_overlap", "array, array", SetOperation},
    {"array_min", "array", Extreme},
    {"array_max", "array", Extreme},
    {"sort_array", "array, boolean?", Ordered},
    {"array_join", "array, string, string?", JoinElements},
    {"slice", "array, int, int", ByKernelKeepingType},
    {"flatten", "array", Flatten},
    {"array_repeat", "any, int", Repeat},
    {"arrays_zip", "array, array...", Zip},
    {"sequence", "any, any, any?", Sequence},
    {.name = "shuffle",
     .parameters = "array",
     .translate = ByKernelKeepingType,
     .deterministic = false},
};

}  // namespace

Family ArrayFunctions() { return {"Arrays", FunctionKind::kScalar, kFunctions}; }

}  // namespace bayou::sql
