// Large writes on other machines. The driver plans a write as a job and commits it. A scheduler
// such as Spark runs the job's tasks and carries their messages, which mean nothing to it.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bayou/export.h"
#include "bayou/session.h"

namespace bayou {

struct ClusterJob {
  // For every task. It holds no credentials.
  std::string plan;
  // For each stage, one message for each of its tasks. A task also receives, in any order, the
  // messages that the tasks of the stage before have addressed to its position here.
  std::vector<std::vector<std::string>> stages;
};

struct TaskMessage {
  int32_t task = 0;  // Of the next stage.
  std::string body;
};

// The driver's way to the scheduler. Several threads may use it at once.
class BAYOU_API TaskRunner {
 public:
  virtual ~TaskRunner() = default;

  // How many tasks can run at once.
  virtual size_t CountSlots() = 0;

  // Runs each task as a ClusterTask, and returns the messages of the last stage. It may run a task
  // several times, also at once, as long as each receiver gets the messages of exactly one attempt
  // that ran to its end. It throws an Error if it gives up, as it should once `cancelled` holds.
  virtual std::vector<std::string> Run(const ClusterJob& job,
                                       const std::function<bool()>& cancelled) = 0;
};

// From now on, `runner` gets the writes of `session` that are large enough to gain by it.
BAYOU_API void UseCluster(Session& session, std::shared_ptr<TaskRunner> runner);

// One attempt at one task, on a worker. For one thread.
class BAYOU_API ClusterTask {
 public:
  // `session` gives threads, memory and credentials, and takes on some of the driver's settings.
  // Fails with CLUSTER_VERSION_MISMATCH if another version of bayou made `plan`.
  ClusterTask(Session& session, std::string_view plan);
  ~ClusterTask();

  void Receive(std::string_view message);
  // Call it once, after the last Receive. It throws only if another attempt might succeed. Any
  // other failure travels to the driver in the messages.
  void Run();
  // The next message to send, or nothing after the last.
  std::optional<TaskMessage> Next();

 private:
  class State;
  std::unique_ptr<State> state_;
};

struct StagedFile {
  std::string path;
  int64_t size = 0;
};

// Rows that begin on the workers become a source in two steps. Workers write them to new files in
// `folder`, which all machines can reach.
BAYOU_API std::vector<StagedFile> StageRows(Session& session, const Result& rows,
                                            const std::string& folder);
// The driver then reads exactly `files`, with the columns of `like`. It deletes `folder`, with all
// that failed attempts have left there, once nothing needs the rows.
BAYOU_API Result OpenStagedRows(Session& session, const Result& like, const std::string& folder,
                                const std::vector<StagedFile>& files);

}  // namespace bayou
