// ALTER TABLE ... RESET, KEEP or EXPIRE STATE, and DESCRIBE STATE.

#include <set>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/json_writer.h"
#include "commands/commands.h"
#include "commands/state/state.h"
#include "commands/write/column_rules.h"
#include "sql/functions/cast.h"

namespace bayou::commands {
namespace {

using Action = ast::AlterState::Action;

std::set<std::string> ChooseStates(const ast::AlterState& statement, const OpenTable& table,
                                   Workers& workers) {
  std::set<std::string> names = state::StateNames(table);
  if (!statement.name) return names;
  // The state that a clone left behind is in no list.
  if (!names.contains(*statement.name) &&
      !state::Resolve(table, *statement.name, workers).is_lost) {
    Fail("STATE_NOT_FOUND", "{} has no state {}. DESCRIBE STATE lists its states.",
         table.place.ToString(), QuoteJson(*statement.name));
  }
  return {*statement.name};
}

void Keep(const state::StateFolder& folder, TableWrite& write) {
  state::Manifest manifest =
      state::Resolve(write.table(), folder.name(), write.context().workers()).manifest;
  if (manifest.doubt.empty()) return;
  if (manifest.empty()) {
    Fail("STATE_NOT_FOUND", "Nothing is left of the state {} to keep. {} Use RESET STATE.",
         QuoteJson(folder.name()), manifest.doubt);
  }
  manifest.doubt.clear();
  manifest.newest_file_millis = 0;
  folder.Commit(std::move(manifest), write);
}

// Returns whether the state's rows have an age.
bool Expire(const std::string& name, const ast::Expression& before, TableWrite& write) {
  Context& context = write.context();
  state::State state(write, name);
  const state::Layout& layout = state.layout();
  if (!layout.ageing) return false;

  const sql::Term limit = AnalyzeOverRow(before, {}, "", context).term;
  if (!limit.deterministic) Fail("STATE_NOT_EXPIRABLE", "BEFORE takes a constant.");
  state.Expire(sql::Cast(limit, layout.schema[layout.ageing->column].type, context.terms()));
  state.Save();
  return true;
}

}  // namespace

Rows Run(const ast::AlterState& statement, Context& context) {
  TableWrite write(context, context.RequireTable(statement.table), {});
  if (write.is_replay()) return TableWrite::Skipped({});

  delta::TextMap parameters = {{"name", statement.name}};
  bool has_expired = false;
  for (const std::string& name : ChooseStates(statement, write.table(), context.workers())) {
    const state::StateFolder folder(write.transaction().folder(), name);
    switch (statement.action) {
      case Action::kReset:
        folder.Commit({}, write);
        break;
      case Action::kKeep:
        Keep(folder, write);
        break;
      case Action::kExpire:
        has_expired = Expire(name, *statement.before.tree, write) || has_expired;
        break;
    }
  }

  if (statement.action == Action::kExpire) {
    if (!has_expired) {
      Fail("STATE_NOT_EXPIRABLE", "Only the state of APPLY CHANGES expires, and {} has none{}.",
           write.table().place.ToString(), statement.name ? " of that name" : "");
    }
    parameters.emplace_back("before", statement.before.text);
  }
  const char* operation = statement.action == Action::kReset  ? "RESET STATE"
                          : statement.action == Action::kKeep ? "KEEP STATE"
                                                              : "EXPIRE STATE";
  write.Commit(operation, std::move(parameters), {}, /*affected_rows=*/0);
  return {};
}

Rows Run(const ast::DescribeState& statement, Context& context) {
  const OpenTable table = context.RequireTable(statement.table);
  Rows rows({{"name", TypeId::kString},
             {"header", TypeId::kString},
             {"numFiles", TypeId::kLong},
             {"numRows", TypeId::kLong},
             {"sizeInBytes", TypeId::kLong},
             {"expiredBefore", TypeId::kString},
             {"doubt", TypeId::kString}});
  const auto or_null = [](const std::string& text) { return text.empty() ? Value() : text; };
  for (const std::string& name : state::StateNames(table)) {
    const state::Manifest manifest = state::Resolve(table, name, context.workers()).manifest;
    if (manifest.empty() && manifest.doubt.empty()) continue;

    state::Layer total;
    for (const state::Layer& layer : manifest.layers) {
      total.rows += layer.rows;
      total.bytes += layer.bytes;
    }
    rows.Add({name, JsonObject(manifest.header), std::ssize(manifest.layers), total.rows,
              total.bytes, or_null(manifest.horizon), or_null(manifest.doubt)});
  }
  return rows;
}

}  // namespace bayou::commands
