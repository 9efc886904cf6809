#include "commands/inspect/describe.h"

#include "commands/commands.h"

namespace bayou::commands {

Rows Run(const ast::DescribeTable& statement, Context& context) {
  return Describe(statement, context.scope().schema, context);
}

Rows Run(const ast::DescribeQuery& statement, Context& context) {
  return DescribeColumns(context.analyzer().AnalyzeQuery(*statement.query).schema);
}

Rows Run(const ast::DescribeSchema& statement, Context& context) {
  const SchemaName schema = context.RequireSchema(statement.name);
  Rows rows({{"info_name", TypeId::kString, false}, {"info_value", TypeId::kString}});
  rows.Add({"Catalog Name", schema.catalog});
  rows.Add({"Namespace Name", schema.schema});
  rows.Add({"Location", SpellLocation(context.warehouse().FolderOf(schema))});
  return rows;
}

}  // namespace bayou::commands
