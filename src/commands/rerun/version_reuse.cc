#include "commands/rerun/version_reuse.h"

#include <map>
#include <optional>
#include <variant>

#include "base/error.h"
#include "commands/rerun/script_plan.h"
#include "commands/session/options.h"
#include "sql/parser.h"

namespace bayou::commands {
namespace {

template <typename... Kinds>
bool Is(const ast::Statement& statement) {
  return (std::holds_alternative<Kinds>(statement.node) || ...);
}

bool ChangesIdOrSchema(const ast::Statement& statement) {
  const auto* set = std::get_if<ast::Set>(&statement.node);
  if (set != nullptr) return set->key == kTxnAppId || set->key == kTxnVersion;
  return Is<ast::Reset, ast::Use>(statement);
}

bool WritesUnderSessionId(const ast::Statement& statement) {
  const auto test = [](const auto& node) {
    if constexpr (requires { node.target.options; }) {
      return !FindOption(node.target.options, "txnAppId");
    } else if constexpr (requires { node.copy_options; }) {
      return !FindOption(node.copy_options, "txnAppId") && !node.validation;
    } else {
      return false;
    }
  };
  return Is<ast::Truncate>(statement) || std::visit(test, statement.node);
}

// Nothing for bad syntax, which fails the script when its turn comes.
std::optional<ast::Statement> TryParse(const std::string& text, const Parameters& parameters) try {
  return sql::ParseStatement(text, parameters);
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

size_t RefuseHalfReplacement(std::span<const std::string> statements, const Parameters& parameters,
                             Context& context) {
  std::map<std::string, int64_t> deletions;  // The statement's fingerprint, by the table's root.
  for (size_t i = 0; i < statements.size(); ++i) {
    const std::optional<ast::Statement> statement = TryParse(statements[i], parameters);
    if (!statement || ChangesIdOrSchema(*statement)) return i;
    if (!WritesUnderSessionId(*statement)) continue;

    const TablePlace place = context.Locate(*TargetOf(*statement));
    const int64_t fingerprint = FingerprintOf(statements.subspan(i, 1), parameters);
    if (Is<ast::Truncate, ast::Delete>(*statement)) deletions.emplace(place.root, fingerprint);
    const auto deletion = deletions.find(place.root);
    if (deletion != deletions.end() && deletion->second != fingerprint) {
      Fail("TRANSACTION_VERSION_REUSED",
           "The script deletes rows of {} and then writes to it again, but a txnVersion covers one "
           "write. Use INSERT OVERWRITE or REPLACE WHERE, or give the id to the script as a whole.",
           place.ToString());
    }
  }
  return statements.size();
}

}  // namespace bayou::commands
