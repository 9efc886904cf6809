// Rows that a statement tells apart by some of their columns.

#pragma once

#include <memory>
#include <string>

#include "commands/session/context.h"

namespace bayou::commands {

// Refuses a column whose values cannot be compared.
void CheckKeyType(const Field& key);

// What reading the table would give after `value`, of the column's type, was stored in `column`:
// CHAR is padded, and an empty partition value is NULL.
sql::Term AsStored(const sql::Term& value, const delta::Definition& table, size_t column,
                   sql::Context& terms);

// What holds for the table's rows that have the keys of a row of `rows`. `keys` are the table's
// columns, and `rows` has them from the column `first` on.
Predicate SummarizeColumns(const std::shared_ptr<const engine::Source>& rows, const Schema& keys,
                           size_t first, Context& context);

// For messages: "id = 7, day = NULL". `from` has at least one row, of the columns c0, c1, ...
std::string SpellFirstRow(const std::string& from, const Schema& schema, Context& context);

}  // namespace bayou::commands
