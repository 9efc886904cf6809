#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "commands/session/session_state.h"
#include "simulation/model.h"
#include "simulation/process_store.h"

namespace bayou::simulation {

// How queries and changes to rows run. Maintenance and RESTORE always run as SQL.
enum class Driver : uint8_t { kTransactions, kSql };

// What a process saw of one statement.
struct Record {
  enum class Outcome : uint8_t { kSucceeded, kFailed, kUnknown };

  Statement statement;
  Outcome outcome = Outcome::kSucceeded;
  std::string error;
  bool was_struck = false;
  bool has_died = false;
  // The newest versions when it began and when it ended.
  int64_t first_version = 0;
  int64_t last_version = 0;
  Rows rows;  // Of a read.
};

// A session on a simulated store. It serves one schedule after another, and keeps its DuckDB.
class Process {
 public:
  Process();

  // Forgets what it knew of the table, as a new process would.
  void Restart();
  Record Run(const Statement& statement, Driver driver, World& world);

  // These are no part of a schedule. A query must give two BIGINT columns.
  Rows Sql(const std::string& text, World& world);
  delta::TableFolder Folder(World& world);

 private:
  Rows RunSql(const std::string& text, bool is_query);
  Rows RunDirectly(const Statement& statement, Plant plant);

  std::shared_ptr<ProcessStore> store_ = std::make_shared<ProcessStore>();
  commands::SessionState session_;
};

}  // namespace bayou::simulation
