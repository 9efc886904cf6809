#include <utility>
#include <variant>

#include "base/error.h"
#include "base/text.h"
#include "commands/alter/alteration.h"
#include "commands/commands.h"

namespace bayou::commands {
namespace {

void RenameView(const std::string& name, const ast::Name& new_name, Context& context) {
  if (new_name.size() != 1) {
    Fail("TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS", "A temporary view has no schema, but {} does.",
         SpellDotted(new_name));
  }
  context.session().Update([&](SessionVariables& variables) {
    auto view = variables.views.extract(FoldName(name));
    if (!view) Fail("TABLE_OR_VIEW_NOT_FOUND", "There is no temporary view {}.", SpellName(name));
    view.key() = FoldName(new_name[0]);
    if (!variables.views.insert(std::move(view)).inserted) {
      Fail("TABLE_OR_VIEW_ALREADY_EXISTS", "The view {} exists.", SpellName(new_name[0]));
    }
  });
}

// The table's folder in the warehouse moves in one step. An external table's files stay put.
void Apply(const ast::Name& name, const ast::RenameTable& action, Context& context) {
  if (context.IsView(name)) return RenameView(name[0], action.new_name, context);

  const TablePlace from = context.RequireTable(name).place;
  if (from.entry.empty() || PathOf(action.new_name, "delta")) {
    Fail("UNSUPPORTED_FEATURE.RENAME_PATH",
         "RENAME TO changes the name of a table, and not a path.");
  }
  const TablePlace to = context.warehouse().Locate(action.new_name, {from.name[0], from.name[1]});
  context.RequireSchema({to.name[0], to.name[1]});
  if (context.warehouse().Holds(to)) {
    Fail("TABLE_OR_VIEW_ALREADY_EXISTS", "The table {} exists.", to.ToString());
  }
  if (from.is_managed() || !store::IsUrl(from.entry)) {
    return context.store().RenameFolder(from.entry, to.entry);
  }
  // A cloud cannot move a folder. If this stops halfway, the table has both names.
  context.warehouse().RegisterExternal({to.name, to.entry, from.root});
  context.store().DeleteFolder(from.entry);
}

template <typename Action>
void Apply(const ast::Name& name, const Action& action, Context& context) {
  Alteration alteration(context.RequireTable(name), context);
  Alter(action, alteration);
}

}  // namespace

Rows Run(const ast::AlterTable& statement, Context& context) {
  std::visit([&](const auto& action) { Apply(statement.table, action, context); },
             statement.action);
  return {};
}

}  // namespace bayou::commands
