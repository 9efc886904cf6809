#include <utility>

#include "commands/cluster/job.h"
#include "commands/cluster/shared_source.h"
#include "commands/cluster/spread.h"
#include "commands/cluster/staging.h"
#include "engine/query_shape.h"
#include "engine/source_files.h"

namespace bayou::commands::cluster {

engine::SourcePtr SpreadQuery(const std::string& sql, const Schema& schema, TableWrite& write) {
  Context& context = write.context();
  if (!MayUseCluster(context) || !ReadsFiles(context) || !CanStage(schema) || CallsSequence(sql)) {
    return nullptr;
  }
  const engine::Query query = context.MakeQuery(sql, schema);
  const engine::QueryShape shape = context.resources().database->Describe(query, context.workers());
  if (!shape.is_row_wise || shape.scans.size() != 1) return nullptr;

  const engine::QueryShape::Scan& scan = shape.scans[0];
  const std::optional<engine::FileSet> all = engine::FilesOf(*query.sources.at(scan.source));
  auto split = all ? Share(*all, scan.predicate, context.workers()) : std::nullopt;
  if (!split || TotalSize(split->files) < SizeSetting(kClusterMinBytes, context)) return nullptr;

  std::vector<Stage> stages;
  stages.push_back(ShareOut(Task::Step::kStage, std::exchange(split->files, {}), context));
  RowWork work{.split_input = scan.source, .query = {sql, schema}};
  for (size_t input = 0; input < query.sources.size(); ++input) {
    work.inputs.push_back({query.sources.at(input)->schema()});
  }
  work.inputs[scan.source] = std::move(*split);
  const Report report = RunJob(std::move(work), std::move(stages), write);
  return AdoptStaged(context.warehouse().store(), schema, report.staged);
}

}  // namespace bayou::commands::cluster
