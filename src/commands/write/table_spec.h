// From the clauses of CREATE and ALTER TABLE to what the Delta layer takes.

#pragma once

#include "commands/session/context.h"
#include "sql/syntax/statement.h"

namespace bayou::commands {

// The field, with its default, generation expression or identity in its metadata.
Field DefineColumn(const ast::ColumnDefinition& definition);

// Fails unless we can compute every default, generated column and constraint of `table`, and each
// is a plain function of its row.
void CheckStoredExpressions(const delta::Definition& table, Context& context);

// Adds the session's default properties, where `properties` has none of its own.
void AddDefaultProperties(const Settings& settings, delta::Properties& properties);

// Where a statement that makes the table `name` puts it: at `location`, or in the warehouse.
// Fails if the name's schema does not exist.
TablePlace PlaceNewTable(const ast::Name& name, const std::optional<std::string>& location,
                         Context& context);

// Gives a table at a LOCATION its name.
void RegisterName(const TablePlace& place, Context& context);

// Fails if `location` is given, and the table lives elsewhere.
void CheckLocation(const TablePlace& place, const std::optional<std::string>& location);

// Refuses a folder with other files, since VACUUM would delete them. With `takes_over`, as for
// REPLACE and DataFrameWriter's save, it may hold folders and Spark's Parquet files.
void CheckEmptyFolder(const TablePlace& place, Context& context, bool takes_over = false);

// Whether the statement is to go on, given whether its table exists. It may also fail.
bool MayCreate(const TablePlace& place, bool exists, ast::WhenExists when_exists);

}  // namespace bayou::commands
