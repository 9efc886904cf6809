#include "base/error.h"
#include "commands/commands.h"
#include "commands/write/dry_run.h"

namespace bayou::commands {

// A catalog is only a folder of schemas, and comes into being with its first one.
Rows Run(const ast::CreateSchema& statement, Context& context) {
  const SchemaName schema = Warehouse::ResolveSchema(statement.name, context.scope().schema);
  if (!context.warehouse().Exists(schema)) {
    if (DryRun* dry_run = context.dry_run()) {
      dry_run->Begin(schema.catalog + "." + schema.schema);
      dry_run->Stop("CREATE SCHEMA");
    }
    context.store().CreateFolder(context.warehouse().FolderOf(schema));
  } else if (!statement.if_not_exists) {
    Fail("SCHEMA_ALREADY_EXISTS", "The schema {}.{} exists. Use CREATE SCHEMA IF NOT EXISTS.",
         schema.catalog, schema.schema);
  }
  return {};
}

}  // namespace bayou::commands
