// Growing a table's schema to take new data.

#pragma once

#include "base/type.h"

namespace bayou::commands {

enum class Widening { kNone, kAutomatic };

// `table`, with the fields that only `data` has added at the end of their structs, at any depth.
// Names are matched ignoring case. Where the types of a field differ, it keeps the table's, unless
// that is void or widens to the other.
Schema MergeSchemas(const Schema& table, const Schema& data, Widening widening);

// `data` with the names of `table` wherever both have a field at the same position.
Schema NameByPosition(const Schema& table, Schema data);

// `schema` as new columns get it: nullable throughout, and without the metadata of other tables.
Schema AsNewColumns(Schema schema);

}  // namespace bayou::commands
