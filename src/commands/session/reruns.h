#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "commands/session/context.h"
#include "delta/turn.h"

namespace bayou::commands {

// What the attempts at one statement share, and when there is to be another.
class Reruns {
 public:
  Reruns(const Settings& settings, Workers& workers);

  // Calls `attempt` until it does not lose a race, or max_attempts is reached. To miss a file that
  // a concurrent VACUUM took is to lose a race too. Losses to OPTIMIZE do not count.
  void Run(const std::function<void()>& attempt);

  delta::Turn& turn() { return turn_; }

  // Called each time that the statement names a table.
  void NoteTable(const OpenTable& table);
  // How often this attempt has named `table`, by any path.
  int TimesNamed(const OpenTable& table) const;
  void NoteCommit() { has_committed_ = true; }

  // Rows that do not depend on the target, and so serve every attempt. May be null.
  std::shared_ptr<const engine::Source> kept_source;

 private:
  struct NamedTable {
    OpenTable table;
    int times = 0;
  };

  bool WasVacuumed(const OpenTable& table) const;
  void PrepareAttempt();

  const int64_t max_attempts_;
  Workers& workers_;
  delta::Turn turn_;
  int64_t losses_ = 0;
  bool has_committed_ = false;
  std::chrono::steady_clock::time_point attempt_start_ = std::chrono::steady_clock::now();
  std::map<std::string, NamedTable> tables_;  // By the id in their metadata.
};

}  // namespace bayou::commands
