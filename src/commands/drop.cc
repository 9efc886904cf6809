#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "commands/commands.h"
#include "commands/rerun/transaction_id.h"
#include "commands/write/dry_run.h"

namespace bayou::commands {
namespace {

using Kind = ast::Drop::Kind;

// Returns whether there was such a view.
bool DropView(const ast::Name& name, Context& context) {
  bool found = false;
  if (name.size() != 1) return found;
  context.session().Update(
      [&](SessionVariables& variables) { found = variables.views.erase(FoldName(name[0])) > 0; });
  return found;
}

// The rows of an external table outlive its name.
void CountLostRows(const TablePlace& place, Context& context) {
  if (!place.is_managed()) return;
  if (const delta::SnapshotPtr table = context.FindTable(place).snapshot) {
    context.dry_run()->DeleteFiles(table, table->Files(), context);
  }
}

// It reads no log, so that a table that is damaged can still be dropped.
void DropTable(const ast::Drop& statement, Context& context) {
  const TablePlace place = context.Locate(statement.name);
  const bool exists = context.warehouse().Holds(place);
  if (!exists && !statement.if_exists) {
    Fail("TABLE_OR_VIEW_NOT_FOUND", "There is no table or view {}. Use IF EXISTS to allow that.",
         place.ToString());
  }
  if (exists && statement.kind == Kind::kView) {
    Fail("WRONG_COMMAND_FOR_OBJECT_TYPE", "{} is a table. Use DROP TABLE.", place.ToString());
  }
  if (!exists || place.entry.empty()) return;
  if (DryRun* dry_run = context.dry_run()) {
    dry_run->Begin(place.ToString());
    CountLostRows(place, context);
    dry_run->Stop("DROP TABLE");
  }
  // Only the name goes, and with it the files of a table that lives in the warehouse.
  context.store().DeleteFolder(place.entry);
}

void DropSchema(const ast::Drop& statement, Context& context) {
  const SchemaName schema = Warehouse::ResolveSchema(statement.name, context.scope().schema);
  if (statement.if_exists && !context.warehouse().Exists(schema)) return;
  if (context.RequireSchema(statement.name) == SchemaName()) {
    Fail("UNSUPPORTED_FEATURE.DROP_DATABASE", "The schema main.default cannot be dropped.");
  }

  const std::string folder = context.warehouse().FolderOf(schema);
  const auto is_visible = [](const store::ObjectInfo& entry) {
    return !entry.name.starts_with('.');
  };
  if (!statement.cascade && std::ranges::any_of(context.store().List(folder), is_visible)) {
    Fail("SCHEMA_NOT_EMPTY", "{} is not empty. Use DROP SCHEMA ... CASCADE to delete all it holds.",
         folder);
  }
  if (DryRun* dry_run = context.dry_run()) {
    dry_run->Begin(schema.catalog + "." + schema.schema);
    for (const store::ObjectInfo& entry : context.store().List(folder)) {
      if (!entry.is_folder || !is_visible(entry)) continue;
      CountLostRows(context.warehouse().Locate({entry.name}, schema), context);
    }
    dry_run->Stop("DROP SCHEMA");
  }
  context.store().DeleteFolder(folder);
}

}  // namespace

Rows Run(const ast::Drop& statement, Context& context) {
  if (statement.kind != Kind::kSchema && DropView(statement.name, context)) return {};
  if (statement.kind != Kind::kView && HasTransactionId(context.settings())) {
    RefuseUnderTransactionId("DROP");
  }

  if (statement.kind == Kind::kSchema) {
    DropSchema(statement, context);
  } else {
    DropTable(statement, context);
  }
  return {};
}

}  // namespace bayou::commands
