#include "base/error.h"
#include "commands/commands.h"

namespace bayou::commands {

// A catalog is only a folder of schemas, and comes into being with its first one.
Rows Run(const ast::CreateSchema& statement, Context& context) {
  const SchemaName schema = Warehouse::ResolveSchema(statement.name, context.scope().schema);
  if (!context.warehouse().Exists(schema)) {
    context.store().CreateFolder(context.warehouse().FolderOf(schema));
  } else if (!statement.if_not_exists) {
    Fail("SCHEMA_ALREADY_EXISTS", "The schema {}.{} exists. Use CREATE SCHEMA IF NOT EXISTS.",
         schema.catalog, schema.schema);
  }
  return {};
}

}  // namespace bayou::commands
