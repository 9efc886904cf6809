// Building maps and structs, and taking maps apart.

#include "base/error.h"
#include "sql/functions/coercion.h"
#include "sql/functions/compose.h"
#include "sql/functions/table.h"

namespace bayou::sql {
namespace {

using enum TypeId;

// As in Spark, a field is nullable only if its value is.
Term StructOf(const Terms& values) {
  const Term term = MakeStruct(values);
  Schema fields = term.type.fields();
  for (size_t i = 0; i < fields.size(); ++i) {
    fields[i].nullable = values[i].nullable;
  }
  return Retype(term, DataType::Struct(std::move(fields)));
}

Term Struct(Invocation& call) {
  for (size_t i = 0; i < call.size(); ++i) {
    if (call[i].name.empty()) call[i].name = Format("col{}", i + 1);
  }
  return StructOf(call.arguments);
}

Term NamedStruct(Invocation& call) {
  if (call.size() % 2 != 0) call.WrongCount("pairs of a name and a value");
  Terms fields;
  for (size_t i = 0; i < call.size(); i += 2) {
    const Value name = call[i].type == kString ? call.Constant(i) : Value();
    if (IsNull(name)) call.Mismatch("UNEXPECTED_INPUT_TYPE", "needs a string before each value");
    fields.push_back(call[i + 1]);
    fields.back().name = std::get<std::string>(name);
  }
  return StructOf(fields);
}

Term BuildMap(const Invocation& call, const DataType& key, const DataType& value) {
  if (!IsOrderable(key)) call.Mismatch("INVALID_MAP_KEY_TYPE", "cannot have a map in a key");
  return call.Kernel(DataType::Map(key, value));
}

Term Map(Invocation& call) {
  if (call.size() % 2 != 0) call.WrongCount("pairs of a key and a value");
  const DataType key = call.Unify(0, 2);
  return BuildMap(call, key, call.Unify(1, 2));
}

Term MapFromArrays(Invocation& call) {
  return BuildMap(call, call[0].type.element(), call[1].type.element());
}

Term MapFromEntries(Invocation& call) {
  const DataType& entry = call[0].type.element();
  if (entry.id() != kStruct || entry.fields().size() != 2) {
    call.Mismatch("UNEXPECTED_INPUT_TYPE", "needs an array of structs with two fields");
  }
  return BuildMap(call, entry.fields()[0].type, entry.fields()[1].type);
}

Term MapConcat(Invocation& call) {
  return call.Kernel(call.size() == 0 ? DataType::Map(kString, kString) : call.Unify(0, 1, false));
}

Term Keys(Invocation& call) {
  return Pinned(Native("map_keys({})", DataType::Array(call[0].type.key()), call.arguments));
}

Term Values(Invocation& call) {
  return Pinned(Native("map_values({})", DataType::Array(call[0].type.value()), call.arguments));
}

Term Entries(Invocation& call) {
  return Pinned(Native("map_entries({})", DataType::Array(DataType::Struct(call[0].type.fields())),
                       call.arguments));
}

constexpr Function kFunctions[] = {
    {"struct", "any...", Struct},
    {"named_struct", "any, any, any...", NamedStruct},
    {"map", "any...", Map},
    {"map_from_arrays", "array, array", MapFromArrays},
    {"map_from_entries", "array", MapFromEntries},
    {"map_concat", "map...", MapConcat},
    {"map_keys", "map", Keys},
    {"map_values", "map", Values},
    {"map_entries", "map", Entries},
};

}  // namespace

Family MapAndStructFunctions() { return {"Maps and structs", FunctionKind::kScalar, kFunctions}; }

}  // namespace bayou::sql
