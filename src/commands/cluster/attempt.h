#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "commands/cluster/messages.h"
#include "commands/cluster/outbox.h"

namespace bayou::commands::cluster {

// One attempt at one task, as bayou::ClusterTask describes it. Its files have new names, and no
// reader knows of them unless the driver commits its report.
class Attempt {
 public:
  Attempt(SessionState& session, Plan plan);

  void Receive(Message message);
  void Run();
  Outbox& outbox() { return outbox_; }

  // These are for the steps that Run calls.
  const Task& task() const { return *task_; }
  const RowWork& work() const { return std::get<RowWork>(plan_.work); }
  Context& context() { return context_; }
  Outputs& outputs() { return *outputs_; }
  Report& report() { return report_; }
  std::vector<store::SpooledBatch> TakeParcels(Parcel::Content content);

 private:
  // Returns once its files are on the disk, or has deleted them.
  void Work();
  void RunStep();
  void SendReports();

  const Plan plan_;
  Context context_;
  Outbox outbox_;
  std::optional<Task> task_;
  std::map<Parcel::Content, std::vector<store::SpooledBatch>> parcels_;
  Outputs* outputs_ = nullptr;
  Report report_;
};

}  // namespace bayou::commands::cluster
