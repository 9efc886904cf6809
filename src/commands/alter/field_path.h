// Fields as ALTER TABLE names them: through structs, and through "element", "key" and "value".

#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "commands/alter/alteration.h"

namespace bayou::commands {

using Positions = std::vector<size_t>;

std::optional<Positions> FindFieldPath(const Schema& schema, const ast::Name& name);
// Fails with UNRESOLVED_COLUMN.
Positions RequireFieldPath(const Schema& schema, const ast::Name& name);

// The type that holds the field at `positions`. That of a column is the schema, as a struct.
DataType ParentType(const Schema& schema, const Positions& positions);

// Lets `edit` change the fields of the type at `positions`, or the columns if there are none.
void EditFieldsAt(Schema& schema, std::span<const size_t> positions,
                  const std::function<void(Schema&)>& edit);

// Inserts `field` at `position`, or else at the end.
void PlaceField(Field field, const std::optional<ast::ColumnPosition>& position, Schema& siblings);

// "a,b.`c d`"
std::string SpellColumns(const std::vector<ColumnPath>& columns);

// The JSON by which the history shows a field of `parent`.
std::string DescribeField(const ast::Name& parent, const Field& field);

// Fails if a constraint or a generated column reads the field, or a part of it.
void CheckNoDependents(const ast::Name& name, Alteration& alteration);

}  // namespace bayou::commands
