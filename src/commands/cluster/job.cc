#include "commands/cluster/job.h"

#include <algorithm>
#include <set>
#include <string>

#include "base/error.h"
#include "base/kernel_call.h"
#include "bayou/cluster.h"
#include "commands/cluster/shared_source.h"
#include "delta/schema_walk.h"
#include "engine/source_files.h"
#include "sql/functions/emit.h"

namespace bayou::commands::cluster {
namespace {

// The driver's own upload, with files that tasks have written and synced.
class AdoptingUpload final : public store::Upload {
 public:
  AdoptingUpload(std::unique_ptr<store::Upload> own, store::ObjectStore& store,
                 std::vector<std::string> paths)
      : own_(std::move(own)), store_(store), paths_(std::move(paths)) {}

  ~AdoptingUpload() override {
    try {
      if (!paths_.empty()) store_.Delete(paths_);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): VACUUM deletes what is left.
    }
  }

  std::unique_ptr<store::OutputFile> Create(const std::string& path) override {
    return own_->Create(path);
  }

  void Sync() override { own_->Sync(); }

  void Keep() override {
    paths_.clear();
    own_->Keep();
  }

 private:
  std::unique_ptr<store::Upload> own_;
  store::ObjectStore& store_;
  std::vector<std::string> paths_;
};

// What the log may lead a task to: as for the driver, which also knows the tables it has opened.
std::vector<std::string> AllowedFolders(const std::vector<Stage>& stages, TableWrite& write) {
  const Context& context = write.context();
  const delta::TableFolder& table = write.transaction().folder();
  std::set<std::string> folders = {context.warehouse().root()};
  const auto allow = [&](const std::string& path) {
    if (!store::IsWithin(path, table.root())) folders.insert(path.substr(0, path.rfind('/')));
  };
  for (const Task& task : stages[0]) {
    for (const SharedFile& file : task.files) {
      if (file.action) allow(file.path);
    }
    for (const Bin& bin : task.bins) {
      std::ranges::for_each(bin, [&](const auto& file) { allow(table.Resolve(file.path)); });
    }
  }
  std::vector<std::string> all = ParsePaths(context.settings().Find(kAllowedPaths).value_or(""));
  all.insert(all.end(), folders.begin(), folders.end());
  return all;
}

Plan DescribeWrite(TableWrite& write) {
  const Settings& settings = write.context().settings();
  const delta::Definition& table = write.definition();
  Plan plan{.zone = settings.Find(kTimeZone).value(),
            .codec = settings.Find(kCodec).value(),
            .root = write.transaction().folder().root(),
            .definition = {.protocol = table.protocol(), .metadata = table.metadata()},
            .writes_change_files = write.outputs().plan().writes_change_files};
  for (const ColumnPath& column : table.clustering_columns()) {
    plan.clustering.push_back(
        delta::NamesAt(table.physical_schema(), delta::FindPath(table.schema(), column).value()));
  }
  return plan;
}

std::vector<std::string> EncodeStage(Stage tasks, size_t next_stage_size) {
  std::vector<std::string> messages;
  for (Task& task : tasks) {
    task.number = static_cast<int32_t>(messages.size());
    task.stage_size = static_cast<int32_t>(tasks.size());
    task.next_stage_size = static_cast<int32_t>(next_stage_size);
    messages.push_back(Encode(std::move(task)));
  }
  return messages;
}

}  // namespace

bool MayUseCluster(const Context& context) {
  return context.variables().cluster && !context.explains() && context.dry_run() == nullptr;
}

bool ReadsFiles(const Context& context) {
  const engine::Sources& sources = context.sources();
  for (size_t input = 0; input < sources.size(); ++input) {
    if (engine::FilesOf(*sources.at(input))) return true;
  }
  return false;
}

bool CallsSequence(const std::string& sql) {
  for (const char* kernel : {"increasing_id", "rand", "randn", "shuffle"}) {
    const std::string call = sql::Kernel({kernel}, {}, kVolatileKernelFunction).sql;
    const size_t name_end = call.find(kernel) + std::string_view(kernel).size();
    if (sql.find(call.substr(0, name_end)) != std::string::npos) return true;
  }
  return false;
}

int64_t SizeSetting(std::string_view key, const Context& context) {
  return ParseByteSize(key, context.settings().Find(key).value());
}

size_t CountTasks(int64_t bytes, const Context& context) {
  // Every task of a stage may send to every task of the next.
  constexpr int64_t kMaxTasks = 100'000;
  const int64_t task_bytes = SizeSetting(kClusterTaskBytes, context);
  const int64_t needed = std::clamp<int64_t>((bytes - 1) / task_bytes + 1, 1, kMaxTasks);
  return std::max<size_t>(needed, context.variables().cluster->CountSlots());
}

Stage ShareOut(Task::Step step, SharedFiles files, const Context& context) {
  const size_t count = CountTasks(TotalSize(files), context);
  const auto bytes_of = [](const SharedFile& file) { return file.size; };
  Stage tasks;
  for (SharedFiles& share : Split(std::move(files), count, bytes_of)) {
    tasks.push_back({step, std::move(share)});
  }
  return tasks;
}

Report RunJob(std::variant<RowWork, BinWork> work, std::vector<Stage> stages, TableWrite& write) {
  Context& context = write.context();
  Plan plan = DescribeWrite(write);
  plan.allowed_folders = AllowedFolders(stages, write);
  plan.work = std::move(work);
  ClusterJob job{Encode(std::move(plan))};
  for (size_t i = 0; i < stages.size(); ++i) {
    const size_t next_size = i + 1 < stages.size() ? stages[i + 1].size() : 1;
    job.stages.push_back(EncodeStage(std::move(stages[i]), next_size));
  }

  Workers& workers = context.workers();
  std::vector<std::string> messages;
  try {
    workers.CheckCancelled();
    messages = context.variables().cluster->Run(job, [&] { return workers.cancelled(); });
  } catch (const Error&) {
    workers.CheckCancelled();
    throw;
  }
  if (messages.size() != job.stages.back().size()) {
    Fail("CLUSTER_MESSAGE_DAMAGED", "{} tasks sent {} reports, so nothing was committed.",
         job.stages.back().size(), messages.size());
  }

  Report report;
  for (std::string& message : messages) {
    report.Add(std::get<Report>(DecodeMessage(std::exchange(message, {}))));
  }
  // Staged rows may serve a rerun, and no commit keeps them.
  if (!report.failed() && !report.staged.empty()) return report;
  write.WrapUpload([&](std::unique_ptr<store::Upload> own) {
    return std::make_unique<AdoptingUpload>(std::move(own), context.store(),
                                            std::move(report.created_paths));
  });
  if (report.repeated) throw RepeatedRow(*report.repeated);
  if (report.failed()) throw Error(report.error_class, report.error_message);
  return report;
}

}  // namespace bayou::commands::cluster
