#include "commands/rerun/script_plan.h"

#include <ranges>
#include <set>
#include <type_traits>
#include <utility>

#include "base/error.h"
#include "commands/rerun/transaction_id.h"
#include "commands/use.h"
#include "engine/kernels/hash_functions.h"
#include "sql/syntax/lexer.h"

namespace bayou::commands {
namespace {

template <typename Node, typename... Kinds>
constexpr bool kIsOneOf = (std::is_same_v<Node, Kinds> || ...);

template <typename Node>
std::optional<ast::Name> TargetOfNode(const Node& node) {
  if constexpr (requires { node.target.name; }) {
    return node.target.name;
  } else if constexpr (kIsOneOf<Node, ast::CreateTable, ast::CloneTable>) {
    return node.name;
  } else if constexpr (kIsOneOf<Node, ast::Truncate, ast::AlterTable, ast::AlterState, ast::Restore,
                                ast::Optimize, ast::Reorg, ast::Vacuum, ast::CopyInto>) {
    return node.table;
  } else if constexpr (kIsOneOf<Node, ast::ConvertToDelta>) {
    const std::optional<std::string> folder = PathOf(node.table, "parquet");
    return folder ? ast::Name{"delta", *folder} : node.table;
  } else {
    return std::nullopt;
  }
}

std::optional<std::string> LocationOf(const ast::Statement& statement) {
  if (const auto* create = std::get_if<ast::CreateTable>(&statement.node)) return create->location;
  if (const auto* clone = std::get_if<ast::CloneTable>(&statement.node)) return clone->location;
  return std::nullopt;
}

bool SetsUpSession(const ast::Statement& statement) {
  const auto test = []<typename Node>(const Node&) {
    // The only DROP that gets this far is DROP VIEW.
    return kIsOneOf<Node, ast::Set, ast::Reset, ast::Use, ast::CreateView, ast::Drop>;
  };
  return std::visit(test, statement.node);
}

void CheckRepeatable(const ast::Statement& statement) {
  const auto* drop = std::get_if<ast::Drop>(&statement.node);
  if (drop != nullptr && drop->kind != ast::Drop::Kind::kView) RefuseUnderTransactionId("DROP");
  const auto* alter = std::get_if<ast::AlterTable>(&statement.node);
  if (alter != nullptr && std::holds_alternative<ast::RenameTable>(alter->action)) {
    RefuseUnderTransactionId("RENAME TO");
  }
}

}  // namespace

std::optional<ast::Name> TargetOf(const ast::Statement& statement) {
  return std::visit([](const auto& node) { return TargetOfNode(node); }, statement.node);
}

void ScriptPlanner::Add(ast::Statement statement) {
  CheckRepeatable(statement);
  if (const auto* use = std::get_if<ast::Use>(&statement.node)) Follow(*use);
  // A schema has no log that could say that this script made it.
  if (auto* create = std::get_if<ast::CreateSchema>(&statement.node)) create->if_not_exists = true;

  ScriptStep step{.sets_up_session = SetsUpSession(statement)};
  if (const std::optional<ast::Name> target = TargetOf(statement)) {
    TablePlace& place = step.place.emplace(context_.Locate(*target));
    const std::optional<std::string> location = LocationOf(statement);
    if (location && !place.entry.empty() && !context_.warehouse().Holds(place)) {
      locations_.emplace(place.entry, AbsolutePath(*location));
    }
    if (const auto found = locations_.find(place.entry); found != locations_.end()) {
      place.root = found->second;
    }
  }
  step.statement = std::move(statement);
  steps_.push_back(std::move(step));
}

void ScriptPlanner::Follow(const ast::Use& use) {
  SchemaName& current = context_.scope().schema;
  try {
    current = FindUsedSchema(use, context_);
  } catch (const Error& error) {
    if (!error.error_class().ends_with("_NOT_FOUND")) throw;
    // An earlier statement may be going to make it.
    const ast::Name name = use.catalog ? ast::Name{use.name[0], "default"} : use.name;
    current = Warehouse::ResolveSchema(name, current);
  }
}

std::vector<ScriptStep> ScriptPlanner::Finish() {
  std::set<std::string> changed_later;
  int64_t changes = 0;
  for (ScriptStep& step : steps_ | std::views::reverse) {
    if (!step.place) continue;
    step.is_last_for_table = changed_later.insert(step.place->root).second;
    step.changes_left = changes++;
  }
  return std::move(steps_);
}

int64_t FingerprintOf(std::span<const std::string> statements, const Parameters& parameters) {
  uint64_t hash = 0;
  const auto mix = [&](std::string_view text) { hash = engine::XxHash64(text, hash); };
  for (const std::string& statement : statements) {
    sql::Lexer lexer(statement);
    for (auto token = lexer.Next(); token.kind != sql::Token::Kind::kEnd; token = lexer.Next()) {
      mix(token.text);
    }
    mix(";");
  }
  for (const auto& [name, value] : parameters.named) {
    mix(name);
    mix(value);
  }
  for (const std::string& value : parameters.positional) {
    mix(value);
  }
  return static_cast<int64_t>(hash >> 1);
}

}  // namespace bayou::commands
