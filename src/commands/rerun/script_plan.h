// What the statements of a script are to a rerun.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bayou/session.h"
#include "commands/session/context.h"
#include "sql/syntax/statement.h"

namespace bayou::commands {

// The table that `statement` changes, if any.
std::optional<ast::Name> TargetOf(const ast::Statement& statement);

struct ScriptStep {
  ast::Statement statement;
  // Its effect ends with the session, so each run needs it: SET, USE, a temporary view.
  bool sets_up_session = false;
  // The rest is for a statement that changes a table.
  std::optional<TablePlace> place;
  bool is_last_for_table = false;
  int64_t changes_left = 0;  // After this one, to any table.
};

// Plans the statements in order, without running any. It changes the current schema of its context.
class ScriptPlanner {
 public:
  explicit ScriptPlanner(Context& context) : context_(context) {}

  // Refuses a statement that cannot run under a transaction id.
  void Add(ast::Statement statement);
  std::vector<ScriptStep> Finish();

 private:
  void Follow(const ast::Use& use);

  Context& context_;
  std::vector<ScriptStep> steps_;
  // For each name that the script gives to a LOCATION, its entry in the warehouse and that folder.
  std::map<std::string, std::string> locations_;
};

// The same on every machine, whatever the spacing and the comments.
int64_t FingerprintOf(std::span<const std::string> statements, const Parameters& parameters);

}  // namespace bayou::commands
