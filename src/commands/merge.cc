#include <string>
#include <vector>

#include "base/json_writer.h"
#include "commands/commands.h"
#include "commands/session/reruns.h"
#include "commands/write/merge_rows.h"
#include "commands/write/merge_schema.h"

namespace bayou::commands {
namespace {

using ClauseAction = ast::MergeClause::Action;

std::string DescribeClauses(const std::vector<ast::MergeClause>& clauses) {
  JsonWriter json;
  json.BeginArray();
  for (const ast::MergeClause& clause : clauses) {
    json.BeginObject();
    if (clause.condition) json.Key("predicate").String(clause.condition->text);
    const bool updates = clause.action == ClauseAction::kUpdate;
    const bool deletes = clause.action == ClauseAction::kDelete;
    json.Key("actionType").String(updates ? "update" : deletes ? "delete" : "insert").EndObject();
  }
  return json.EndArray().Finish();
}

}  // namespace

Rows Run(const ast::Merge& statement, Context& context) {
  CheckOptions(statement.target.options, {});
  if (context.IsView(statement.target.name)) {
    Fail("UNSUPPORTED_FEATURE.TABLE_OPERATION",
         "The target of MERGE must be a table, not the view {}.",
         SpellDotted(statement.target.name));
  }
  TableWrite write(context, context.RequireTable(statement.target.name), statement.target.options);
  if (write.is_replay()) return TableWrite::Skipped(MergeResult({}));

  Reruns* reruns = context.reruns();
  const int times_named = reruns != nullptr ? reruns->TimesNamed(write.table()) : 0;
  const sql::AnalyzedQuery source = context.analyzer().AnalyzeSource(*statement.source);
  const bool may_keep = reruns != nullptr && reruns->TimesNamed(write.table()) == times_named;

  const bool evolves = statement.schema_evolution || context.settings().IsTrue(kAutoMerge);
  if (evolves) write.Evolve(AssignedColumns(statement, write.table(), source.schema));
  const MergedRows merged =
      MergeRows(statement, source, evolves, write, may_keep ? &reruns->kept_source : nullptr);
  return CommitMerge(
      "MERGE",
      {{"predicate", JsonList({&statement.on.text, 1})},
       {"matchedPredicates", DescribeClauses(statement.matched)},
       {"notMatchedPredicates", DescribeClauses(statement.not_matched)},
       {"notMatchedBySourcePredicates", DescribeClauses(statement.not_matched_by_source)}},
      merged, write);
}

}  // namespace bayou::commands
