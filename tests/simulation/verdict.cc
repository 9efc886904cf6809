#include "simulation/verdict.h"

#include <algorithm>
#include <map>
#include <string>

#include "base/error.h"
#include "delta/history.h"
#include "delta/replay.h"
#include "simulation/direct_write.h"

namespace bayou::simulation {
namespace {

using Kind = Statement::Kind;
using Outcome = Record::Outcome;

constexpr int64_t kFirstRacedVersion = 3;

void Require(bool holds, int64_t statement, std::string_view otherwise) {
  if (!holds) Fail("VIOLATION", "Statement {} {}.", statement, otherwise);
}

std::string Spell(const Rows& rows) {
  std::string text;
  for (const auto& [key, value] : rows) {
    text += Format(" ({}, {})", key, value);
  }
  return text;
}

void RequireRows(const Rows& found, const Rows& expected, std::string_view what, int64_t version) {
  if (found == expected) return;
  Fail("VIOLATION", "{} of version {} are{}, and not{}.", what, version, Spell(found),
       Spell(expected));
}

class Trial {
 public:
  Trial(const Disk& disk, std::span<const Record> records, Process& judge)
      : disk_(disk), records_(records), judge_(judge), archive_{disk.WithDeletedFiles()} {
    // No version may need a file that was not synced.
    archive_.disk.CutPower();
  }

  // Runs the model in the order of the log, and compares every version with it.
  void Replay() {
    State initial{FirstRows()};
    initial.rows.push_back(SecondRows()[0]);
    states_[kFirstRacedVersion - 1] = initial;

    const delta::TableFolder folder = judge_.Folder(archive_);
    for (int64_t version = kFirstRacedVersion; version <= disk_.latest_version; ++version) {
      const Statement& statement = AuthorOf(folder, version);
      ++commits_[statement.id];
      states_[version] = states_[version - 1].After(statement);
      RequireRows(ReadRows(*delta::LoadSnapshot(folder, version, workers_)), states_[version].rows,
                  "The rows", version);
    }
  }

  // This time, what VACUUM took is gone.
  void CheckLatest() {
    World world{disk_};
    const delta::SnapshotPtr latest =
        delta::LoadSnapshot(judge_.Folder(world), std::nullopt, workers_);
    RequireRows(ReadRows(*latest), states_.at(disk_.latest_version).rows, "The surviving rows",
                latest->version());
  }

  void CheckChangeFeed() {
    judge_.Restart();
    for (int64_t version = kFirstRacedVersion; version <= disk_.latest_version; ++version) {
      const Statement statement = AuthorOf(judge_.Folder(archive_), version);
      // RESTORE reports whole files.
      if (statement.kind == Kind::kRestore) continue;
      const auto changes = [&](std::string_view types) {
        return judge_.Sql(
            Format("SELECT k, v FROM table_changes('t', {0}, {0}) WHERE _change_type IN ({1})",
                   version, types),
            archive_);
      };
      Effect effect = states_.at(version - 1).EffectOf(statement);
      std::ranges::sort(effect.added);
      RequireRows(changes("'delete', 'update_preimage'"), effect.removed, "The old rows", version);
      RequireRows(changes("'insert', 'update_postimage'"), effect.added, "The new rows", version);
    }
  }

  void CheckOutcome(const Record& record) {
    const Statement& statement = record.statement;
    const int64_t id = statement.id;
    Require(record.outcome == Outcome::kSucceeded || MayFail(record), id,
            "failed without a fault: " + record.error);
    if (statement.kind == Kind::kVacuum) return;

    Require(commits_[id] <= 1, id, "was committed twice");
    if (record.outcome == Outcome::kFailed) {
      Require(commits_[id] == 0, id, "failed, and was committed: " + record.error);
      Require(!HasLeftFiles(id), id, "failed, and left files");
    } else if (record.outcome == Outcome::kSucceeded && commits_[id] == 0) {
      Require(SomeVersionExplains(record), id, "succeeded, but no version of its time explains it");
    }
  }

 private:
  const Statement& AuthorOf(const delta::TableFolder& folder, int64_t version) const {
    const int64_t id = std::stoll(delta::ReadCommitInfo(folder, version).user_metadata.value());
    const auto is_author = [&](const Record& record) { return record.statement.id == id; };
    return std::ranges::find_if(records_, is_author)->statement;
  }

  // VACUUM RETAIN 0 HOURS takes old versions away from queries and from RESTORE.
  bool MayFail(const Record& record) const {
    const Kind kind = record.statement.kind;
    const bool needs_old_files =
        (kind == Kind::kRead && record.error.starts_with("[PATH_NOT_FOUND]")) ||
        (kind == Kind::kRestore && record.error.starts_with("[DELTA_CANNOT_RESTORE"));
    const auto is_vacuum = [](const Record& it) { return it.statement.kind == Kind::kVacuum; };
    return record.was_struck || record.has_died ||
           (needs_old_files && std::ranges::any_of(records_, is_vacuum));
  }

  // A ticket may stay, if it was its deletion that failed.
  bool HasLeftFiles(int64_t statement) const {
    return std::ranges::any_of(disk_.files, [&](const auto& entry) {
      return entry.second.author == statement &&
             entry.first.find("/_bayou_turns/") == std::string::npos;
    });
  }

  // For a statement that committed nothing.
  bool SomeVersionExplains(const Record& record) const {
    for (int64_t version = record.first_version; version <= record.last_version; ++version) {
      const State& state = states_.at(version);
      const bool explains = record.statement.kind == Kind::kRead
                                ? record.rows == state.rows
                                : state.EffectOf(record.statement).empty();
      if (explains) return true;
    }
    return false;
  }

  const Disk& disk_;
  const std::span<const Record> records_;
  Process& judge_;
  World archive_;
  Workers workers_;
  std::map<int64_t, State> states_;  // By version.
  std::map<int64_t, int> commits_;   // By statement.
};

}  // namespace

void Judge(const Disk& disk, std::span<const Record> records, bool checks_change_feed,
           Process& judge) {
  Trial trial(disk, records, judge);
  trial.Replay();
  trial.CheckLatest();
  if (checks_change_feed) trial.CheckChangeFeed();
  for (const Record& record : records) {
    trial.CheckOutcome(record);
  }
}

}  // namespace bayou::simulation
