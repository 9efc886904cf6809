#include "commands/cluster/task_rows.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "commands/cluster/shared_source.h"
#include "commands/write/apply.h"

namespace bayou::commands::cluster {
namespace {

// Of n tasks, each takes every nth identity.
RowQuery OwnQuery(const RowWork& work, const Task& task) {
  RowQuery query = work.query;
  const std::string& mark = work.identity_mark;
  for (size_t at = 0; (at = query.sql.find(mark, at)) != std::string::npos;) {
    query.sql.replace(at, mark.size(), Format("* {} + {}", task.stage_size, task.number));
  }
  return query;
}

std::optional<KeyJoin> OwnKeyJoin(const RowWork& work,
                                  const std::vector<engine::SourcePtr>& inputs) {
  if (!work.join || !work.join->key_join) return std::nullopt;
  KeyJoin join = *work.join->key_join;
  join.target = inputs[work.join->target.input];
  join.source = inputs[work.join->source.input];
  const size_t bytes_per_key = join.source_key_bytes / std::max<size_t>(join.source_rows, 1) + 1;
  join.source_rows = join.source->EstimateRows();  // Exact, as the rows are in the spool.
  join.source_key_bytes = join.source_rows * bytes_per_key;
  return join;
}

}  // namespace

TaskChanges::TaskChanges(const SharedFiles& owned) {
  for (const SharedFile& file : owned) {
    files_.try_emplace(NumberOf(file), file.action.value());
  }
}

FileChanges& TaskChanges::ChangesOf(int64_t file) {
  const std::lock_guard lock(mutex_);
  return files_.try_emplace(file, delta::DataFile()).first->second;
}

size_t TaskChanges::file_count() {
  const std::lock_guard lock(mutex_);
  return files_.size();
}

int64_t NumberOf(const SharedFile& file) { return std::get<int64_t>(file.constants.back()); }

std::vector<engine::SourcePtr> OpenInputs(Attempt& attempt, const SharedFiles& own) {
  const RowWork& work = attempt.work();
  std::vector<engine::SourcePtr> inputs;
  for (const SharedSource& input : work.inputs) {
    const bool is_split = inputs.size() == work.split_input;
    inputs.push_back(Open(input, is_split ? own : input.files, attempt.context()));
  }
  return inputs;
}

void MatchRows(Attempt& attempt, const std::vector<engine::SourcePtr>& inputs,
               TaskChanges& changes) {
  const RowWork& work = attempt.work();
  for (const engine::SourcePtr& input : inputs) {
    attempt.context().Scan(input);
  }
  const std::optional<KeyJoin> key_join = OwnKeyJoin(work, inputs);
  RowPlan plan{.has_target = work.has_target, .key_join = key_join ? &*key_join : nullptr};
  for (const Action::Kind kind : work.actions) {
    plan.actions.push_back({kind});
  }

  Report matched{.rows_by_action = Match(plan, OwnQuery(work, attempt.task()), &changes,
                                         work.repeats, attempt.outputs(), attempt.context())};
  for (const int64_t rows : matched.rows_by_action) {
    matched.identities_by_action.push_back(rows * attempt.task().stage_size);
  }
  attempt.report().Add(std::move(matched));
}

void ApplyChanges(Attempt& attempt, const TaskChanges& changes) {
  Report& report = attempt.report();
  std::vector<const FileChanges*> touched;
  for (const auto& [number, file] : changes.files()) {
    report.updated += file.updated().size();
    report.deleted += file.deleted().size();
    if (!file.updated().empty() || !file.deleted().empty()) touched.push_back(&file);
  }

  Context& context = attempt.context();
  ApplyPlan plan{attempt.outputs(), attempt.work().query.updated_columns, context.workers(), false,
                 context.resources().database->limits().memory_bytes};
  for (TaskResult& result : Apply(plan, touched)) {
    report.result.Add(std::move(result));
  }
}

}  // namespace bayou::commands::cluster
