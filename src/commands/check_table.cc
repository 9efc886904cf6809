#include <algorithm>
#include <iterator>
#include <vector>

#include "base/error.h"
#include "commands/commands.h"
#include "delta/check.h"
#include "delta/replay.h"

namespace bayou::commands {

Rows Run(const ast::CheckTable& statement, Context& context) {
  const TablePlace place = context.Locate(statement.table);
  // This fails, with the reason.
  if (context.IsView(statement.table) || !context.warehouse().Open(place.root)->Exists()) {
    context.RequireTable(statement.table);
  }

  const delta::TableFolder folder = context.warehouse().Open(place.root)->folder();
  Workers& workers = context.workers();
  std::vector<delta::Problem> problems = delta::CheckLog(folder, workers);

  // The session's own snapshot may be older than the damage.
  delta::SnapshotPtr latest;
  try {
    latest = delta::LoadSnapshot(folder, std::nullopt, workers);
  } catch (const Error& error) {
    workers.CheckCancelled();
    problems.push_back(
        {folder.log(), error.error_class(),
         "The table cannot be opened, so its files were not checked. " + error.message()});
  }
  if (latest) {
    const auto depth =
        statement.statistics ? delta::CheckDepth::kStatistics : delta::CheckDepth::kFiles;
    std::ranges::move(delta::CheckFiles(*latest, depth, *context.zone(), workers),
                      std::back_inserter(problems));
  }

  Rows rows({{"severity", TypeId::kString, false},
             {"class", TypeId::kString, false},
             {"path", TypeId::kString, false},
             {"message", TypeId::kString, false}});
  for (const delta::Problem& problem : problems) {
    rows.Add({problem.is_harmless ? "warning" : "error", problem.error_class, problem.path,
              problem.message});
  }
  return rows;
}

}  // namespace bayou::commands
