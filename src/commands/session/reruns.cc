#include "commands/session/reruns.h"

#include <algorithm>
#include <random>
#include <thread>

#include "base/error.h"
#include "delta/conflicts.h"
#include "delta/history.h"

namespace bayou::commands {
namespace {

using namespace std::chrono_literals;
using std::chrono::microseconds;

constexpr microseconds kFirstPause = 250us;
constexpr microseconds kLongestPause = 500ms;

// Other engines do not queue, so we drift apart from them by a random time that grows.
microseconds BackOff(int64_t losses) {
  const microseconds longest =
      std::min(kFirstPause * (int64_t{1} << std::min<int64_t>(losses, 16)), kLongestPause);
  return microseconds(std::random_device()() % longest.count());
}

}  // namespace

Reruns::Reruns(const Settings& settings, Workers& workers)
    : max_attempts_(ParseWholeNumber(kMaxAttempts, settings.Find(kMaxAttempts).value())),
      workers_(workers) {}

void Reruns::Run(const std::function<void()>& attempt) {
  const auto was_vacuumed = [&](const auto& entry) { return WasVacuumed(entry.second.table); };
  while (true) {
    try {
      return attempt();
    } catch (const delta::Conflict& conflict) {
      if (!conflict.is_with_rearrangement() && ++losses_ >= max_attempts_) {
        throw delta::Conflict(conflict.error_class(),
                              Format("{} The statement has used up its {} of {}.",
                                     conflict.message(), kMaxAttempts, max_attempts_));
      }
    } catch (const Error& error) {
      const bool may_rerun = error.error_class() == "PATH_NOT_FOUND" && !has_committed_;
      if (!may_rerun || ++losses_ >= max_attempts_ || std::ranges::none_of(tables_, was_vacuumed)) {
        throw;
      }
    }
    PrepareAttempt();
  }
}

void Reruns::NoteTable(const OpenTable& table) {
  if (!table.snapshot) return;
  ++tables_.try_emplace(table.definition().metadata().id, NamedTable{table}).first->second.times;
}

int Reruns::TimesNamed(const OpenTable& table) const {
  return tables_.at(table.definition().metadata().id).times;
}

bool Reruns::WasVacuumed(const OpenTable& table) const {
  const delta::SnapshotPtr latest = table.table->Find(workers_);
  for (int64_t version = latest ? latest->version() : 0; version > table.snapshot->version();
       --version) {
    if (delta::ReadCommitInfo(latest->folder(), version).operation == delta::kVacuumStart) {
      return true;
    }
  }
  return false;
}

void Reruns::PrepareAttempt() {
  // A commit that was under way before our ticket showed should land before a long attempt starts.
  const auto lost_time = std::chrono::steady_clock::now() - attempt_start_;
  const microseconds settling =
      std::min(std::chrono::duration_cast<microseconds>(lost_time / 16), kLongestPause);
  std::this_thread::sleep_for(std::max(settling, BackOff(losses_)));
  workers_.CheckCancelled();
  turn_.AwaitRerun(workers_);

  tables_.clear();
  attempt_start_ = std::chrono::steady_clock::now();
}

}  // namespace bayou::commands
