#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/memory_budget.h"
#include "commands/session/settings.h"
#include "commands/session/warehouse.h"
#include "engine/database.h"
#include "store/spool.h"

namespace bayou {
class TaskRunner;
}

namespace bayou::commands {

struct View;
using Views = std::map<std::string, std::shared_ptr<const View>>;  // By folded name.

// What the table names of a statement or a view mean.
struct NameScope {
  SchemaName schema;
  Views bound;  // These come before the session's temporary views.
};

// Rows with a name: either `source`, or `query`, which is analysed anew at each use.
struct View {
  std::shared_ptr<const engine::Source> source;
  ast::QueryPtr query;
  std::vector<std::string> columns;  // New names for the query's columns, or empty.
  NameScope scope;
  size_t hidden_columns = 0;  // Of `source`, as in sql::Source.
};

// What statements may change about their session. Each works on the copy that it began with.
struct SessionVariables {
  Settings settings;
  SchemaName schema;
  Views views;
  // For each table and txnAppId, the last txnVersion of this session and the statement that had it.
  std::map<std::pair<std::string, std::string>, std::pair<int64_t, size_t>> transaction_owners;
  // Where large writes run, or null.
  std::shared_ptr<TaskRunner> cluster;
};

// What a statement may use of the machine.
struct Resources {
  std::shared_ptr<engine::Database> database;
  std::shared_ptr<MemoryBudget> spool_budget;
  size_t memory_limit = 0;
};

// All that outlives a statement. Thread-safe.
class SessionState {
 public:
  SessionState(std::shared_ptr<store::ObjectStore> store, std::string_view warehouse,
               Settings settings);

  Warehouse& warehouse() { return warehouse_; }

  // Those that the session was opened with.
  const Settings& initial_settings() const { return initial_settings_; }
  std::shared_ptr<const SessionVariables> variables() const;
  // Nothing changes if `change` throws.
  void Update(const std::function<void(SessionVariables&)>& change);

  // Follows the settings for memory, threads and spilling.
  Resources resources() const;

  // Threads for one statement, which Interrupt cancels.
  std::shared_ptr<Workers> StartWorkers();
  void Interrupt();

 private:
  void FitResources(const Settings& settings);

  Warehouse warehouse_;
  Settings initial_settings_;
  const size_t system_memory_;
  const int system_threads_;
  mutable std::mutex mutex_;
  std::shared_ptr<const SessionVariables> variables_;
  Resources resources_;
  std::vector<std::weak_ptr<Workers>> workers_;
};

}  // namespace bayou::commands
