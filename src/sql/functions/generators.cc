// Functions that give rows. Each is translated to an array with a struct for each row.

#include "base/error.h"
#include "sql/functions/coercion.h"
#include "sql/functions/table.h"

namespace bayou::sql {
namespace {

using enum TypeId;

DataType RowsOf(Schema columns) { return DataType::Array(DataType::Struct(std::move(columns))); }

Term KeepEmptyIfOuter(const Invocation& call, const Term& rows) {
  return call.function.name.ends_with("_outer") ? call.Kernel("outer_rows", rows.type, {rows})
                                                : rows;
}

Term Explode(Invocation& call) {
  Schema columns = call[0].type.fields();
  if (call[0].type.id() == kArray) columns[0].name = "col";
  if (call.function.name.starts_with("pos")) columns.insert(columns.begin(), {"pos", kInteger});
  for (Field& column : columns) {
    column.nullable = true;
  }
  return KeepEmptyIfOuter(call, call.Kernel("explode", RowsOf(std::move(columns)), call.arguments));
}

Term Inline(Invocation& call) {
  if (call[0].type.element().id() != kStruct) {
    call.Mismatch("UNEXPECTED_INPUT_TYPE", "needs an array of structs");
  }
  return KeepEmptyIfOuter(call, call[0]);
}

Term Stack(Invocation& call) {
  const Value count = call.Constant(0);
  if (count <= Value(int64_t{0})) call.Mismatch("VALUE_OUT_OF_RANGE", "needs at least one row");
  const size_t rows = std::get<int64_t>(count);
  const size_t width = (call.size() - 1 + rows - 1) / rows;

  Schema columns;
  for (size_t column = 0; column < width; ++column) {
    DataType type = kVoid;
    for (size_t i = 1 + column; i < call.size(); i += width) {
      if (type == kVoid) type = call[i].type;
      if (call[i].type != type && call[i].type != kVoid) {
        call.Mismatch("STACK_COLUMN_DIFF_TYPES", "needs one type in each column");
      }
    }
    columns.push_back({Format("col{}", column), AsNullable(type)});
  }
  return call.Kernel(RowsOf(std::move(columns)));
}

Term JsonTuple(Invocation& call) {
  Schema columns;
  for (size_t i = 1; i < call.size(); ++i) {
    columns.push_back({Format("c{}", i - 1), kString});
  }
  return call.Kernel(RowsOf(std::move(columns)));
}

constexpr Function kFunctions[] = {
    {"explode", "array|map", Explode},    {"explode_outer", "array|map", Explode},
    {"posexplode", "array|map", Explode}, {"posexplode_outer", "array|map", Explode},
    {"inline", "array", Inline},          {"inline_outer", "array", Inline},
    {"stack", "int, any, any...", Stack}, {"json_tuple", "string, string, string...", JsonTuple},
};

}  // namespace

Family GeneratorFunctions() { return {"Generators", FunctionKind::kGenerator, kFunctions}; }

}  // namespace bayou::sql
