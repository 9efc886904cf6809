#include "commands/rehearse.h"

#include <concepts>
#include <string>
#include <utility>
#include <variant>

#include "base/error.h"
#include "commands/commands.h"
#include "commands/write/dry_run.h"
#include "commands/write/table_write.h"

namespace bayou::commands {
namespace {

template <typename T, typename... Types>
concept OneOf = (std::same_as<T, Types> || ...);

template <typename Command>
concept LeavesTablesAlone =
    OneOf<Command, ast::QueryPtr, ast::CreateView, ast::Use, ast::Show, ast::DescribeTable,
          ast::DescribeSchema, ast::DescribeQuery, ast::DescribeState, ast::CheckTable, ast::Set,
          ast::Reset, ast::Refresh, ast::Explain>;

// These call DryRun::Stop before they change anything, most of them through TableWrite.
template <typename Command>
concept KnowsDryRuns =
    OneOf<Command, ast::Insert, ast::Update, ast::Delete, ast::Merge, ast::Truncate,
          ast::ApplyChanges, ast::CopyInto, ast::CreateTable, ast::CloneTable, ast::Restore,
          ast::ConvertToDelta, ast::AlterState, ast::CreateSchema, ast::Drop>;

// For a statement that changes no row, and whose work is not worth doing in vain.
[[noreturn]] void CheckOnly(const ast::Name& table, std::string operation, Context& context) {
  const TableWrite write(context, context.RequireTable(table));
  context.dry_run()->Stop(std::move(operation));
}

void Try(const KnowsDryRuns auto& command, Context& context) { Run(command, context); }

void Try(const ast::Optimize& command, Context& context) {
  CheckOnly(command.table, "OPTIMIZE", context);
}

void Try(const ast::Reorg& command, Context& context) {
  CheckOnly(command.table, "REORG", context);
}

void Try(const ast::Vacuum& command, Context& context) {
  ast::Vacuum listing = command;
  listing.dry_run = true;
  const size_t files = Run(listing, context).batch.size;
  CheckOnly(command.table, Format("VACUUM of {} files", files), context);
}

void Try(const ast::AlterTable& command, Context& context) {
  // The one takes several commits, and the other none.
  if (std::holds_alternative<ast::DropFeature>(command.action)) {
    CheckOnly(command.table, "DROP FEATURE", context);
  }
  if (std::holds_alternative<ast::RenameTable>(command.action)) {
    CheckOnly(command.table, "RENAME TABLE", context);
  }
  Run(command, context);
}

template <typename Command>
bool IsHarmless(const Command& command, Context& context) {
  if constexpr (std::same_as<Command, ast::Drop>) {
    return command.kind != ast::Drop::Kind::kSchema && context.IsView(command.name);
  } else if constexpr (std::same_as<Command, ast::AlterTable>) {
    return context.IsView(command.table);
  } else if constexpr (std::same_as<Command, ast::Vacuum>) {
    return command.dry_run;
  }
  return LeavesTablesAlone<Command>;
}

template <typename Command>
std::optional<Rows> RehearseCommand(const Command& command, Context& context) {
  if (IsHarmless(command, context)) return std::nullopt;
  if constexpr (requires { Try(command, context); }) {
    DryRun dry_run;
    context.set_dry_run(&dry_run);
    try {
      Try(command, context);
    } catch (const Planned&) {  // NOLINT(bugprone-empty-catch): `dry_run` has the outcome.
    }
    context.set_dry_run(nullptr);
    return dry_run.Report();
  } else {
    Fail("UNSUPPORTED_FEATURE", "This statement has no dry run.");
  }
}

}  // namespace

std::optional<Rows> Rehearse(const ast::Statement& statement, Context& context) {
  return std::visit([&](const auto& command) { return RehearseCommand(command, context); },
                    statement.node);
}

}  // namespace bayou::commands
