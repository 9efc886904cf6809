#include "sql/functions/compose.h"

#include <utility>

#include "base/error.h"
#include "base/suggestion.h"
#include "base/text.h"
#include "sql/functions/call.h"
#include "sql/functions/emit.h"
#include "sql/functions/literal.h"

namespace bayou::sql {
namespace {

// Whether the term is a column, or a field of one, which costs nothing to read again.
bool IsReference(const Term& term) {
  constexpr std::string_view kFieldAccess = "struct_extract(";
  std::string_view sql = term.sql;
  while (sql.starts_with(kFieldAccess))
    sql.remove_prefix(kFieldAccess.size());
  if (term.literal) return false;
  if (sql.starts_with('(') && sql.find_first_of(" (", 1) == std::string_view::npos) return true;
  return sql.find('(') == std::string_view::npos;
}

Term Named(Term term, std::string name) {
  term.name = std::move(name);
  return term;
}

}  // namespace

Term Let(const Term& value, Context& context, const Transform& body) {
  if (value.literal || IsReference(value)) return body(value);
  Term parameter = Parameter(value.type, context);
  parameter.nullable = value.nullable;
  const Term result = body(parameter);
  // The limit keeps nested calls from doubling the text without end.
  constexpr size_t kLongestRepeated = 100'000;
  const bool may_repeat = value.deterministic && value.sql.size() <= kLongestRepeated;
  if (may_repeat && result.sql.find("SELECT ") != std::string::npos) return body(value);
  Term term = Native("invoke({}, {})", result.type, {LambdaOf({parameter}, result), value});
  term.nullable = result.nullable;
  return term;
}

Term MakeStruct(std::span<const Term> fields) {
  Schema schema;
  std::vector<std::string> parts;
  for (const Term& field : fields) {
    schema.push_back({field.name, field.type});
    parts.push_back(QuoteName(field.name) + " := " + field.sql);
  }
  Term term =
      Derive("struct_pack(" + Join(parts, ", ") + ")", CheckedStruct(std::move(schema)), fields);
  term.nullable = false;
  return term;
}

size_t RequireField(const DataType& type, std::string_view name) {
  if (type.id() != TypeId::kStruct) {
    Fail("INVALID_EXTRACT_BASE_FIELD_TYPE", "A value of type {} has no field {}.", Describe(type),
         SpellName(name));
  }
  if (const std::optional<size_t> position = FindField(type.fields(), name)) return *position;
  Fail("FIELD_NOT_FOUND", "There is no field {} in {}.{}", SpellName(name), type.ToString(),
       SuggestField(name, type.fields()));
}

Term GetField(const Term& value, size_t position) {
  const Field& field = value.type.fields().at(position);
  Term term = Native("struct_extract({})", field.type, {value, StringLiteral(field.name)});
  if (!IsReference(value)) term = Pinned(term);
  term.nullable = true;
  return Named(std::move(term), field.name);
}

Term NullWhereNull(const Term& guard, const Term& result) {
  if (!guard.nullable) return result;
  return Native("(CASE WHEN {} IS NOT NULL THEN {} END)", result.type, {guard, result});
}

Term TransformArray(const Term& array, Context& context, const Transform& element) {
  const Term parameter = Parameter(array.type.element(), context);
  const Term body = element(parameter);
  return Pinned(Native("list_transform({})", DataType::Array(body.type),
                       {array, LambdaOf({parameter}, body)}));
}

Term TransformMap(const Term& map, Context& context, const Transform& key, const Transform& value) {
  const Term entries = Apply("map_entries", {map}, context);
  const Term changed = TransformArray(entries, context, [&](const Term& entry) {
    return MakeStruct(
        Terms{Named(key(GetField(entry, 0)), "key"), Named(value(GetField(entry, 1)), "value")});
  });
  const Schema& fields = changed.type.element().fields();
  return Kernel({"map_from_entries", DataType::Map(fields[0].type, fields[1].type)}, {changed});
}

Term Raise(std::string_view error_class, const Term& message, const DataType& type) {
  return Kernel({"raise", type}, {StringLiteral(error_class), message}, kVolatileKernelFunction);
}

}  // namespace bayou::sql
