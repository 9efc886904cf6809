#include "commands/use.h"

#include "base/error.h"
#include "commands/commands.h"

namespace bayou::commands {

SchemaName FindUsedSchema(const ast::Use& statement, Context& context) {
  const SchemaName& current = context.scope().schema;
  const Warehouse& warehouse = context.warehouse();
  if (statement.name.size() != 1) return context.RequireSchema(statement.name);

  // As in Spark, a lone name may be a catalog, which starts in its default schema.
  SchemaName in_catalog = Warehouse::ResolveSchema({statement.name[0], "default"}, current);
  const bool is_catalog = in_catalog.catalog == SchemaName().catalog ||
                          context.store().Stat(warehouse.root() + "/" + in_catalog.catalog);
  if (statement.catalog && !is_catalog) {
    Fail("CATALOG_NOT_FOUND", "There is no catalog {}. Make it with CREATE SCHEMA {}.default.",
         in_catalog.catalog, in_catalog.catalog);
  }
  const bool is_schema = warehouse.Exists(Warehouse::ResolveSchema(statement.name, current));
  if (is_catalog && (statement.catalog || !is_schema)) return in_catalog;
  return context.RequireSchema(statement.name);
}

Rows Run(const ast::Use& statement, Context& context) {
  const SchemaName schema = FindUsedSchema(statement, context);
  context.session().Update([&](SessionVariables& variables) { variables.schema = schema; });
  return {};
}

}  // namespace bayou::commands
