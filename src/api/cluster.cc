#include "bayou/cluster.h"

#include <utility>

#include "api/internals.h"
#include "commands/cluster/attempt.h"
#include "commands/cluster/staging.h"

namespace bayou {

namespace cluster = commands::cluster;

void UseCluster(Session& session, std::shared_ptr<TaskRunner> runner) {
  Internals::StateOf(session)->Update(
      [&](commands::SessionVariables& variables) { variables.cluster = std::move(runner); });
}

class ClusterTask::State {
 public:
  State(const Session& owner, std::string_view plan)
      : session(Internals::StateOf(owner)), attempt(*session, cluster::DecodePlan(plan)) {}

  const std::shared_ptr<commands::SessionState> session;
  cluster::Attempt attempt;
};

ClusterTask::ClusterTask(Session& session, std::string_view plan)
    : state_(WithOurErrors([&] { return std::make_unique<State>(session, plan); })) {}

ClusterTask::~ClusterTask() = default;

void ClusterTask::Receive(std::string_view message) {
  WithOurErrors([&] { state_->attempt.Receive(cluster::DecodeMessage(message)); });
}

void ClusterTask::Run() {
  WithOurErrors([&] { state_->attempt.Run(); });
}

std::optional<TaskMessage> ClusterTask::Next() {
  return WithOurErrors([&] { return state_->attempt.outbox().Take(); });
}

std::vector<StagedFile> StageRows(Session& session, const Result& rows, const std::string& folder) {
  return WithOurErrors([&] {
    const auto state = Internals::StateOf(session);
    commands::Context context(*state);
    const std::unique_ptr<store::Upload> upload = context.store().BeginUpload();
    std::vector<StagedFile> files = cluster::StageRows(
        Internals::RowsOf(rows).outcome.query, commands::AbsolutePath(folder), *upload, context);
    upload->Sync();
    upload->Keep();
    return files;
  });
}

Result OpenStagedRows(Session& session, const Result& like, const std::string& folder,
                      const std::vector<StagedFile>& files) {
  return WithOurErrors([&] {
    const auto store = Internals::StateOf(session)->warehouse().store();
    const Schema& schema = Internals::RowsOf(like).outcome.query.schema;
    return Internals::MakeResult(
        session, commands::OutcomeOf(
                     cluster::AdoptStaged(store, schema, files, commands::AbsolutePath(folder))));
  });
}

}  // namespace bayou
