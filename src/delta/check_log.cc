#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "base/error.h"
#include "delta/actions_json.h"
#include "delta/check.h"
#include "delta/checkpoint_reader.h"
#include "delta/data_file.h"
#include "delta/json.h"
#include "delta/log_files.h"
#include "delta/log_state.h"

namespace bayou::delta {
namespace {

std::multiset<std::string> LiveIdentities(const LogState& state) {
  std::multiset<std::string> identities;
  state.files.VisitLive(
      [&](const Column& adds, size_t row) { identities.insert(IdentityOf(AddAt(adds, row))); });
  return identities;
}

// Walks the log from its oldest version to its newest.
class LogCheck {
 public:
  LogCheck(const TableFolder& folder, Workers& workers)
      : folder_(folder), workers_(workers), listing_(ListLog(folder)) {}

  std::vector<Problem> Run() && {
    std::set<int64_t> versions;
    for (const auto& [version, name] : listing_.names) {
      if (!name.ends_with(".compacted.json")) versions.insert(version);
    }
    for (const int64_t version : versions) {
      workers_.CheckCancelled();
      CheckCommit(version);
      CheckCheckpoints(version);
    }
    if (state_ && state_->version >= 0) {
      Examine(ChecksumPath(folder_, state_->version), [&] { CheckChecksum(); });
    }
    Examine(LastCheckpointPath(folder_), [&] { CheckHint(); });
    return std::move(problems_);
  }

 private:
  // Returns whether `step` found nothing wrong.
  template <typename Step>
  bool Examine(const std::string& path, Step step) {
    try {
      step();
      return true;
    } catch (const Error& error) {
      workers_.CheckCancelled();
      problems_.push_back({path, error.error_class(), error.message()});
      return false;
    }
  }

  // A listing that runs beside a writer can miss a commit, so each is looked for by name.
  bool IsLost(int64_t version) const {
    const auto is_covering = [&](const auto& compaction) {
      return compaction.first <= version && version <= compaction.second;
    };
    return !listing_.commit_times.contains(version) &&
           std::ranges::none_of(listing_.compactions, is_covering) &&
           !folder_.store().Stat(CommitPath(folder_, version));
  }

  void ReportIfLost(int64_t version) {
    if (!IsLost(version)) return;
    const std::string path = CommitPath(folder_, version);
    problems_.push_back({path, "DELTA_VERSIONS_NOT_CONTIGUOUS", path + " is missing."});
  }

  void CheckCommit(int64_t version) {
    // Clean-up takes the oldest commits, so only those after the first must be there.
    if (previous_ && *previous_ + 1 < version) ReportIfLost(*previous_ + 1);
    if (previous_) ReportIfLost(version);
    if (previous_ || listing_.commit_times.contains(version)) previous_ = version;
    if (state_ && state_->version + 1 != version) state_.reset();

    const std::string path = CommitPath(folder_, version);
    bool is_applied = false;
    Examine(path, [&] {
      const std::optional<Buffer> commit = folder_.store().Read(path);
      if (!commit) return;
      const Actions actions = ParseActions(AsText(commit->bytes()), path);
      if (state_) state_->ApplyCommit(actions, AsText(commit->bytes()));
      is_applied = true;
    });
    if (!is_applied) state_.reset();
  }

  void CheckCheckpoints(int64_t version) {
    std::set<std::string> complete;
    for (const Checkpoint& checkpoint :
         std::ranges::equal_range(listing_.checkpoints, version, {}, &Checkpoint::version)) {
      const std::string path = folder_.log() + "/" + checkpoint.parts[0].name;
      Examine(path, [&] { CompareCheckpoint(checkpoint, path); });
      for (const store::ObjectInfo& part : checkpoint.parts) {
        complete.insert(part.name);
      }
    }

    using Name = std::pair<int64_t, std::string>;
    for (const Name& file : std::ranges::equal_range(listing_.names, version, {}, &Name::first)) {
      const std::string& name = file.second;
      if (name.find(".checkpoint.") == std::string::npos || complete.contains(name)) continue;
      const std::string path = folder_.log() + "/" + name;
      problems_.push_back({path, "DELTA_MISSING_PART_FILES",
                           path + " belongs to a checkpoint that was never finished.",
                           /*is_harmless=*/true});
    }
  }

  void CompareCheckpoint(const Checkpoint& checkpoint, const std::string& path) {
    LogState stored = ReadCheckpoint(folder_, checkpoint, workers_);
    if (state_ && state_->metadata &&
        (state_->metadata->id != stored.metadata->id ||
         LiveIdentities(*state_) != LiveIdentities(stored))) {
      Fail("DELTA_CHECKPOINT_MISMATCH", "{} does not hold the files that the commits lead to.",
           path);
    }
    state_ = std::move(stored);
  }

  // This is what shows a commit that was cut off between two lines.
  void CheckChecksum() const {
    const std::string path = ChecksumPath(folder_, state_->version);
    const std::optional<Buffer> text = folder_.store().Read(path);
    JsonParser parser;
    const Json* checksum = text ? parser.TryParse(AsText(text->bytes())) : nullptr;
    if (checksum == nullptr) return;

    FileTotals totals;
    state_->files.VisitLive(
        [&](const Column& adds, size_t row) { totals.Add(1, SizeAt(adds, row)); });
    if ((*checksum)["numFiles"].IfInteger() != totals.count ||
        (*checksum)["tableSizeBytes"].IfInteger() != totals.bytes) {
      Fail("DELTA_CHECKSUM_MISMATCH", "The log has {} files of {} bytes, and {} disagrees.",
           totals.count, totals.bytes, path);
    }
  }

  void CheckHint() {
    const std::string path = LastCheckpointPath(folder_);
    if (!folder_.store().Stat(path)) return;
    const int64_t version = ReadCheckpointHint(folder_).value_or(0);
    const std::vector<Checkpoint> checkpoints = ListLog(folder_, version).checkpoints;
    if (!checkpoints.empty() && checkpoints[0].version == version) return;
    problems_.push_back({path, "DELTA_LOG_FILE_DAMAGED", path + " names no complete checkpoint.",
                         /*is_harmless=*/true});
  }

  const TableFolder& folder_;
  Workers& workers_;
  const LogListing listing_;
  std::optional<int64_t> previous_;             // The version seen last, from the oldest commit on.
  std::optional<LogState> state_ = LogState();  // Nothing from a gap to the next checkpoint.
  std::vector<Problem> problems_;
};

}  // namespace

std::vector<Problem> CheckLog(const TableFolder& folder, Workers& workers) {
  return LogCheck(folder, workers).Run();
}

}  // namespace bayou::delta
