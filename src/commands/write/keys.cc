#include "commands/write/keys.h"

#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "commands/write/column_rules.h"
#include "commands/write/conform.h"
#include "commands/write/source_keys.h"
#include "sql/functions/call.h"
#include "sql/functions/cast.h"
#include "sql/functions/coercion.h"
#include "sql/functions/literal.h"

namespace bayou::commands {

void CheckKeyType(const Field& key) {
  if (sql::IsOrderable(key.type)) return;
  Fail("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE",
       "{} cannot be a key, as values of type {} cannot be compared.", SpellName(key.name),
       sql::Describe(key.type));
}

sql::Term AsStored(const sql::Term& value, const delta::Definition& table, size_t column,
                   sql::Context& terms) {
  const Field& field = table.schema()[column];
  sql::Term stored = LimitLengths(value, field, terms);
  if (!table.IsPartitionColumn(column) || !HasOffsets(field.type)) return stored;
  return sql::Apply("nullif", {std::move(stored), sql::Literal(std::string(), field.type)}, terms);
}

Predicate SummarizeColumns(const std::shared_ptr<const engine::Source>& rows, const Schema& keys,
                           size_t first, Context& context) {
  std::vector<JoinKey> parts;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (keys[i].type.is_nested() || keys[i].type == TypeId::kVoid) continue;
    parts.push_back({.column = {keys[i].name},
                     .source_value = ColumnTerm("s", rows->schema(), first + i),
                     .matches_null = true,
                     .source_column = first + i});
  }
  return SummarizeSource(rows, parts, context).matches;
}

std::string SpellFirstRow(const std::string& from, const Schema& schema, Context& context) {
  std::vector<std::string> items;
  for (size_t i = 0; i < schema.size(); ++i) {
    sql::Term value = ColumnTerm("r", schema, i);
    if (value.type == TypeId::kBinary) value = sql::Apply("hex", {value}, context.terms());
    items.push_back(sql::Cast(value, TypeId::kString, context.terms()).sql);
  }
  const Batch row = context.Fetch(Format("SELECT {} FROM {} r LIMIT 1", Join(items, ", "), from),
                                  Schema(schema.size(), {"", TypeId::kString}));
  for (size_t i = 0; i < schema.size(); ++i) {
    const Column& value = row.columns[i];
    items[i] =
        Format("{} = {}", SpellName(schema[i].name), value.IsNull(0) ? "NULL" : value.StringAt(0));
  }
  return Join(items, ", ");
}

}  // namespace bayou::commands
