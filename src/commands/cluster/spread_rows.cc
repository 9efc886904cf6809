#include <algorithm>
#include <iterator>
#include <set>
#include <string>
#include <utility>

#include "base/kernel_call.h"
#include "base/text.h"
#include "commands/cluster/job.h"
#include "commands/cluster/shared_source.h"
#include "commands/cluster/spread.h"
#include "commands/cluster/staging.h"
#include "commands/cluster/task_rows.h"
#include "commands/write/merge_join.h"
#include "engine/query_shape.h"
#include "engine/source_files.h"
#include "sql/functions/emit.h"

namespace bayou::commands::cluster {
namespace {

using Step = Task::Step;
using Scans = std::vector<engine::QueryShape::Scan>;

constexpr int64_t kAssumedBytesPerValue = 8;
// How much larger rows are in memory than in Parquet.
constexpr int64_t kAssumedExpansion = 3;

class RowSpreader {
 public:
  RowSpreader(const RowPlan& plan, Target* target, TableWrite& write, Repeats repeats)
      : plan_(plan),
        target_(target),
        write_(write),
        context_(write.context()),
        work_{.has_target = plan.has_target, .repeats = repeats} {}

  std::optional<ChangedRows> Run() {
    if (!MayBeLarge() || !PlanQuery() || !ChooseFiles() || !ShareInputs()) return std::nullopt;
    if (plan_.join != nullptr) DescribeJoin();
    std::vector<Stage> stages = Shuffles() ? PlanShuffle() : PlanBroadcast();
    Report report = RunJob(std::move(work_), std::move(stages), write_);

    write_.Add(std::move(report.result));
    report.rows_by_action.resize(plan_.actions.size());
    report.identities_by_action.resize(plan_.actions.size());
    UseUpIdentities(plan_, report.identities_by_action, write_);
    const int64_t inserted = CountInserted(plan_, report.rows_by_action);
    return ChangedRows{std::move(report.rows_by_action), inserted, report.updated, report.deleted};
  }

 private:
  bool IsLarge(int64_t split_bytes) const {
    Int128 source_bytes = 0;
    if (plan_.join != nullptr) {
      const engine::Source& source = *plan_.join->source;
      source_bytes =
          Int128{source.EstimateRows()} * std::ssize(source.schema()) * kAssumedBytesPerValue;
    }
    return split_bytes + source_bytes >= SizeSetting(kClusterMinBytes, context_);
  }

  // At no cost, so that a small statement is as quick as without a cluster.
  bool MayBeLarge() const {
    if (target_ != nullptr) return IsLarge(write_.table().snapshot->EstimateBytes());
    return ReadsFiles(context_);
  }

  bool PlanQuery() {
    RowPlan plan = plan_;
    work_.identity_mark = "/* " + RandomUuid() + " */";
    const std::string count =
        sql::Kernel({"increasing_id", TypeId::kLong}, {}, kVolatileKernelFunction).sql;
    plan.identity_ordinal = Format("({} {} + 1)", count, work_.identity_mark);
    if (CallsSequence(BuildRowQuery(plan_, write_.definition(), context_).sql)) return false;
    work_.query = BuildRowQuery(plan, write_.definition(), context_);
    std::ranges::transform(plan.actions, std::back_inserter(work_.actions), &Action::kind);

    const engine::Query query = context_.MakeQuery(work_.query.sql, work_.query.schema);
    engine::QueryShape shape = context_.resources().database->Describe(query, context_.workers());
    sources_ = query.sources;
    scans_ = std::move(shape.scans);
    if (target_ == nullptr) {
      if (!shape.is_row_wise || scans_.size() != 1) return false;
      work_.split_input = scans_[0].source;
      return true;
    }
    work_.split_input = InputOf(target_->opened());
    return shape.is_repeatable && ScansOf(work_.split_input).size() == 1 &&
           (plan.join == nullptr || ScansOf(InputOf(plan.join->source)).size() == 1);
  }

  // A MERGE may have scanned its source before, so its query has the last of its numbers.
  size_t InputOf(const engine::SourcePtr& source) const {
    size_t input = sources_.size() - 1;
    while (sources_.at(input) != source) {
      --input;
    }
    return input;
  }

  Scans ScansOf(size_t input) const {
    Scans scans = scans_;
    std::erase_if(scans, [&](const auto& scan) { return scan.source != input; });
    return scans;
  }

  std::optional<SharedSource> ShareFiles(size_t input) const {
    const std::optional<engine::FileSet> files = engine::FilesOf(*sources_.at(input));
    if (!files) return std::nullopt;
    Predicate wanted{Predicate::Kind::kOr};
    for (const engine::QueryShape::Scan& scan : ScansOf(input)) {
      wanted.children.push_back(scan.predicate);
    }
    return Share(*files, wanted.children.size() == 1 ? wanted.children[0] : wanted,
                 context_.workers());
  }

  bool ChooseFiles() {
    std::optional<SharedSource> split = ShareFiles(work_.split_input);
    if (!split || !IsLarge(TotalSize(split->files))) return false;
    files_ = std::exchange(split->files, {});
    for (size_t i = 0; target_ != nullptr && i < files_.size(); ++i) {
      files_[i].action = target_->ChangesOf(NumberOf(files_[i])).file();
    }
    work_.inputs.resize(sources_.size());
    work_.inputs[work_.split_input] = std::move(*split);
    return true;
  }

  // Files that never change are read where they are. All other rows are staged, in the table's
  // folder, where VACUUM finds them if this process dies.
  bool ShareInputs() {
    for (size_t input = 0; input < sources_.size(); ++input) {
      if (input == work_.split_input) continue;
      const engine::SourcePtr& source = sources_.at(input);
      std::optional<SharedSource> shared =
          ScansOf(input).empty() ? SharedSource{source->schema()} : ShareFiles(input);
      if (!shared && !CanStage(source->schema())) return false;
      work_.inputs[input] = shared ? std::move(*shared) : StageInput(source);
    }
    return true;
  }

  SharedSource StageInput(const engine::SourcePtr& source) {
    if (!staging_) staging_ = context_.store().BeginUpload();
    const std::vector<StagedFile> files =
        StageRows({.schema = source->schema(), .plain = source},
                  write_.transaction().folder().root(), *staging_, context_);
    return Share(DescribeStaged(context_.warehouse().store(), source->schema(), files), {},
                 context_.workers())
        .value();
  }

  void DescribeJoin() {
    SharedJoin& join = work_.join.emplace();
    join.condition = plan_.join->condition;
    join.target.input = work_.split_input;
    join.source.input = InputOf(plan_.join->source);
    join.source.columns = ScansOf(join.source.input)[0].columns;
    std::set<size_t> columns = {target_->scan_width() - 2, target_->scan_width() - 1};
    std::ranges::copy(ScansOf(join.target.input)[0].columns, std::inserter(columns, columns.end()));
    join.target.columns.assign(columns.begin(), columns.end());
    for (const JoinKey& key : plan_.join->keys) {
      join.target.keys.push_back(key.target_value.sql);
      join.source.keys.push_back(key.source_value.sql);
    }
    if (plan_.key_join != nullptr) join.key_join = *plan_.key_join;
  }

  SharedFiles& source_files() { return work_.inputs[work_.join->source.input].files; }

  bool Shuffles() {
    return work_.join && !work_.join->source.keys.empty() &&
           TotalSize(source_files()) > SizeSetting(kClusterBroadcastBytes, context_);
  }

  std::vector<Stage> PlanBroadcast() {
    std::vector<Stage> stages;
    stages.push_back(ShareOut(Step::kChange, std::move(files_), context_));
    if (work_.join && work_.inserts()) stages.emplace_back(1, Task{Step::kInsertUnmatched});
    return stages;
  }

  std::vector<Stage> PlanShuffle() {
    SharedJoin& join = *work_.join;
    const int64_t target_bytes = TotalSize(files_) / static_cast<int64_t>(target_->scan_width()) *
                                 std::ssize(join.target.columns);
    const int64_t joined_bytes = (TotalSize(source_files()) + target_bytes) * kAssumedExpansion;

    std::vector<Stage> stages;
    stages.push_back(ShareOut(Step::kScatterSource, std::exchange(source_files(), {}), context_));
    std::ranges::move(ShareOut(Step::kScatterTarget, files_, context_),
                      std::back_inserter(stages[0]));
    stages.emplace_back(CountTasks(joined_bytes, context_), Task{Step::kJoin});
    if (!work_.has_target || files_.empty()) return stages;

    std::ranges::sort(files_, {}, NumberOf);
    for (const Task& owner :
         stages.emplace_back(ShareOut(Step::kApply, std::move(files_), context_))) {
      join.first_files.push_back(NumberOf(owner.files[0]));
    }
    return stages;
  }

  const RowPlan& plan_;
  Target* target_;
  TableWrite& write_;
  Context& context_;
  RowWork work_;
  engine::Sources sources_;
  Scans scans_;
  SharedFiles files_;                       // Of the input that is split.
  std::unique_ptr<store::Upload> staging_;  // Never kept.
};

}  // namespace

std::optional<ChangedRows> SpreadRows(const RowPlan& plan, Target* target, TableWrite& write,
                                      Repeats repeats) {
  if (!MayUseCluster(write.context())) return std::nullopt;
  return RowSpreader(plan, target, write, repeats).Run();
}

}  // namespace bayou::commands::cluster
