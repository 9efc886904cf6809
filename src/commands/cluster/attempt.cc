#include "commands/cluster/attempt.h"

#include <mutex>
#include <string>
#include <utility>

#include "base/error.h"
#include "commands/cluster/broadcast.h"
#include "commands/cluster/shuffle.h"
#include "commands/optimize/rewrite_bins.h"
#include "delta/clustering.h"

namespace bayou::commands::cluster {
namespace {

// Notes the paths of its files, for the driver to delete them if it does not commit.
class ListedUpload final : public store::Upload {
 public:
  explicit ListedUpload(store::ObjectStore& store) : upload_(store.BeginUpload()) {}

  std::unique_ptr<store::OutputFile> Create(const std::string& path) override {
    std::unique_ptr<store::OutputFile> file = upload_->Create(path);
    const std::lock_guard lock(mutex_);
    paths_.push_back(path);
    return file;
  }

  void Sync() override { upload_->Sync(); }
  void Keep() override { upload_->Keep(); }
  const std::vector<std::string>& paths() const { return paths_; }

 private:
  std::unique_ptr<store::Upload> upload_;
  std::mutex mutex_;
  std::vector<std::string> paths_;
};

SessionState& Configure(SessionState& session, const Plan& plan) {
  session.Update([&](SessionVariables& variables) {
    variables.settings.Set(std::string(kTimeZone), plan.zone);
    variables.settings.Set(std::string(kCodec), plan.codec);
  });
  session.warehouse().Allow(plan.allowed_folders);
  return session;
}

bool MayPass(const Error& error) {
  return error.error_class() == "IO_ERROR" || error.error_class() == "OPERATION_CANCELED";
}

}  // namespace

Attempt::Attempt(SessionState& session, Plan plan)
    : plan_(std::move(plan)),
      context_(Configure(session, plan_), {}, session.StartWorkers(), 0),
      outbox_(*context_.spool()) {}

void Attempt::Receive(Message message) {
  if (auto* parcel = std::get_if<Parcel>(&message)) {
    parcels_[parcel->content].push_back(context_.spool()->Put(std::move(parcel->rows)));
  } else if (auto* earlier = std::get_if<Report>(&message)) {
    report_.Add(std::move(*earlier));
  } else {
    task_ = std::get<Task>(std::move(message));
  }
}

std::vector<store::SpooledBatch> Attempt::TakeParcels(Parcel::Content content) {
  return std::exchange(parcels_[content], {});
}

void Attempt::Run() {
  if (!task_) Fail("CLUSTER_MESSAGE_DAMAGED", "A task did not get the driver's message.");
  try {
    if (!report_.failed()) Work();
  } catch (const RepeatedRow& repeated) {
    report_.repeated = repeated;
  } catch (const Error& error) {
    if (MayPass(error)) throw;
    report_.error_class = error.error_class();
    report_.error_message = error.message();
  }
  SendReports();
}

void Attempt::Work() {
  auto table = std::make_shared<const delta::Definition>(plan_.definition.protocol.value(),
                                                         plan_.definition.metadata.value(),
                                                         delta::SpellClustering(plan_.clustering));
  ListedUpload upload(context_.store());
  Outputs outputs(PlanWrite(context_.warehouse().Open(plan_.root)->folder(), std::move(table),
                            plan_.writes_change_files, context_),
                  upload, *context_.spool(), nullptr);
  outputs_ = &outputs;
  RunStep();
  Report written{outputs.Finish(context_.workers()), upload.paths()};
  upload.Sync();
  upload.Keep();
  report_.Add(std::move(written));
}

void Attempt::RunStep() {
  switch (task().step) {
    case Task::Step::kChange:
      return ChangeOwnFiles(*this);
    case Task::Step::kInsertUnmatched:
      return InsertUnmatched(*this);
    case Task::Step::kScatterTarget:
    case Task::Step::kScatterSource:
      return Scatter(*this);
    case Task::Step::kJoin:
      return JoinScattered(*this);
    case Task::Step::kApply:
      return ApplyReceived(*this);
    case Task::Step::kStage:
      return StageOwnRows(*this);
    case Task::Step::kRearrange: {
      const auto& bins = std::get<BinWork>(plan_.work);
      return report_.result.Add(
          {RewriteBins(task().bins, bins.dimensions, bins.file_bytes, outputs(), context_)});
    }
  }
}

// One task of the next stage passes the report on. All hear of a failure, and so do no work.
void Attempt::SendReports() {
  const int32_t heir = task().number % task().next_stage_size;
  if (report_.failed()) {
    outbox_.Clear();
    const Report failure{.error_class = report_.error_class,
                         .error_message = report_.error_message,
                         .repeated = report_.repeated};
    for (int32_t next = 0; next < task().next_stage_size; ++next) {
      if (next != heir) outbox_.Send(next, failure);
    }
  }
  outbox_.Send(heir, std::move(report_));
}

}  // namespace bayou::commands::cluster
