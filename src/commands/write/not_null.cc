#include "commands/write/not_null.h"

#include "base/error.h"
#include "base/text.h"
#include "commands/write/partitioning.h"

namespace bayou::commands {
namespace {

[[noreturn]] void FailNull(const std::string& name, std::string_view reason) {
  Fail("DELTA_NOT_NULL_CONSTRAINT_VIOLATED", "The column {} is NOT NULL, but a row has {} there.",
       name, reason);
}

void CheckField(const Field& field, const Column& column, const std::string& parent) {
  const bool has_null = !field.nullable && column.CountNulls() > 0;
  if (!has_null && field.type.id() != TypeId::kStruct) return;

  const std::string name = parent + SpellName(field.name);
  if (has_null) FailNull(name, "NULL");
  for (size_t i = 0; i < column.children.size(); ++i) {
    CheckField(field.type.fields()[i], column.children[i], name + ".");
  }
}

}  // namespace

void CheckNotNull(const delta::Definition& table, std::span<const size_t> columns,
                  const Batch& rows) {
  for (size_t i = 0; i < columns.size(); ++i) {
    const Field& field = table.schema()[columns[i]];
    CheckField(field, rows.columns[i], "");
    if (field.nullable || !table.IsPartitionColumn(columns[i])) continue;
    for (size_t row = 0; row < rows.size; ++row) {
      if (IsNullPartitionValue(rows.columns[i], row)) {
        FailNull(SpellName(field.name), "an empty value, which a partition stores as NULL,");
      }
    }
  }
}

}  // namespace bayou::commands
