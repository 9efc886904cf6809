#include "delta/committer.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "base/calendar.h"
#include "base/error.h"
#include "base/unicode.h"
#include "delta/actions_json.h"
#include "delta/commit_file.h"
#include "delta/log_files.h"
#include "delta/properties.h"
#include "delta/replay.h"
#include "delta/row_ids.h"
#include "delta/vector_merger.h"
#include "store/url.h"

namespace bayou::delta {
namespace {

// A large commit takes longer to offer than a small one, and could lose to them for ever.
constexpr int kRacesBeforeQueueing = 4;

}  // namespace

Committer::Committer(const TableFolder& folder, SnapshotPtr read, const Definition& table,
                     const TimeZone& zone, Turn& turn, Workers& workers)
    : folder_(folder),
      read_(std::move(read)),
      table_(table),
      zone_(zone),
      turn_(turn),
      workers_(workers) {
  if (read_) latest_ = read_->state();
}

SnapshotPtr Committer::Commit(Actions& actions, ReadSet& reads, store::Upload* upload) {
  for (int races = 1;; ++races) {
    GiveWay(actions);
    if (SnapshotPtr committed = TryNextVersion(actions)) return committed;
    CatchUp(actions, reads, upload);
    if (races == kRacesBeforeQueueing) turn_.Take(folder_, Hold::kAll);
  }
}

void Committer::GiveWay(const Actions& actions) const {
  const bool is_blind_append = actions.commit_info->is_blind_append.value();
  // In a cloud, a look at the queue would add much to the cost of an append. One that began before
  // a ticket was there passes it, but the next append of that writer waits.
  const bool skips_look = is_blind_append && store::IsUrl(folder_.root()) && !latest_.had_queue;
  if (read_ && !skips_look) turn_.AwaitCommit(folder_, is_blind_append, workers_);
}

SnapshotPtr Committer::TryNextVersion(const Actions& actions) const {
  const Actions commit = Complete(actions);
  const std::string text = SpellActions(commit);
  if (!IsValidUtf8(text)) {
    Fail("INVALID_UTF8_STRING", "A name, a comment or a property for {} is not UTF-8.",
         folder_.root());
  }

  // Made beforehand, so that nothing can fail once the commit has landed.
  LogState state = latest_;
  state.ApplyCommit(commit, text);
  SnapshotPtr committed = MakeSnapshot(folder_, std::move(state), read_.get());

  workers_.CheckCancelled();
  CheckSameTable();
  return ClaimVersion(folder_, committed->version(), text) ? committed : nullptr;
}

Actions Committer::Complete(Actions actions) const {
  actions.commit_info->timestamp = NowMillis();
  if (table_.has_in_commit_timestamps()) StampTime(actions);
  if (AssignsRowIds(table_)) {
    AssignRowIds(latest_.Domain(kRowTrackingDomain), latest_.version + 1, actions);
  }
  return actions;
}

// PROTOCOL.md, "Writer Requirements for In-Commit Timestamps".
void Committer::StampTime(Actions& actions) const {
  const bool is_first = !read_ || !read_->definition().has_in_commit_timestamps();
  std::optional<int64_t> previous = is_first ? std::nullopt : latest_.in_commit_timestamp;
  if (read_ && !previous) {
    const auto file = folder_.store().Stat(CommitPath(folder_, latest_.version));
    if (file) previous = file->modified_millis;
  }

  CommitInfo& info = *actions.commit_info;
  info.timestamp = std::max(*info.timestamp, std::min(previous.value_or(0), INT64_MAX - 1) + 1);
  info.in_commit_timestamp = info.timestamp;
  if (read_ && is_first) {
    actions.metadata = table_.metadata();
    Properties& properties = actions.metadata->configuration;
    properties[property::kTimestampsSinceVersion] = std::to_string(latest_.version + 1);
    properties[property::kTimestampsSinceTime] = std::to_string(*info.timestamp);
  }
}

// A commit into a log that was dropped, or cleaned up past our version, would damage what is there.
void Committer::CheckSameTable() const {
  if (latest_.mark && latest_.mark != CommitMark::Read(folder_, latest_.version)) {
    throw Conflict("DELTA_METADATA_CHANGED",
                   Format("{} was dropped or replaced while this statement ran.", folder_.root()));
  }
}

void Committer::CatchUp(Actions& actions, ReadSet& reads, store::Upload* upload) {
  ConflictChecker checker(folder_, read_ ? read_->definition() : table_, zone_, reads, actions);
  VectorMerger merger(folder_, actions);
  const bool may_merge = upload != nullptr && table_.writes_deletion_vectors();
  bool has_merged = false;
  while (true) {
    const std::string path = CommitPath(folder_, latest_.version + 1);
    const std::optional<Buffer> commit = folder_.store().Read(path);
    if (!commit) break;

    const std::string_view text = AsText(commit->bytes());
    const Actions winner = ParseActions(text, path);
    const auto merged = may_merge ? merger.Merge(winner) : std::unordered_set<std::string>();
    try {
      checker.Check(winner, latest_.version + 1, merged);
    } catch (const Conflict&) {
      const bool is_by_append = winner.commit_info && winner.commit_info->is_blind_append == true;
      if (read_) turn_.Take(folder_, is_by_append ? Hold::kAll : Hold::kChanges);
      throw;
    }
    has_merged |= !merged.empty();
    latest_.ApplyCommit(winner, text);
  }
  if (has_merged) merger.Flush(*upload);
}

}  // namespace bayou::delta
