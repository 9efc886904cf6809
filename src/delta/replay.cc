#include "delta/replay.h"

#include <algorithm>
#include <exception>
#include <memory>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/error.h"
#include "delta/actions_json.h"
#include "delta/checkpoint_reader.h"
#include "delta/clustering.h"
#include "delta/data_file.h"
#include "delta/history.h"
#include "delta/log_files.h"
#include "delta/properties.h"
#include "store/read_ahead.h"

namespace bayou::delta {
namespace {

// How many files of the log are read side by side.
constexpr size_t kFilesAtOnce = 64;

struct LogFile {
  std::string path;
  int64_t last_version = 0;
  std::optional<Buffer> text;  // Nothing if the file is missing.
  Actions actions;
};

void Read(const TableFolder& folder, LogFile& file) {
  file.text = folder.store().Read(file.path);
  if (file.text) file.actions = ParseActions(AsText(file.text->bytes()), file.path);
}

void CheckPresent(const LogFile& file) {
  if (file.text) return;
  Fail("DELTA_VERSIONS_NOT_CONTIGUOUS",
       "{} is missing, and no checkpoint after it can stand in. Restore the file from a backup.",
       file.path);
}

// Some writers' compactions hold actions that cancel each other, in an order of their own.
void CheckReconciled(const LogFile& compaction) {
  std::unordered_set<std::string> identities;
  for (const DataFile& file : compaction.actions.adds) {
    identities.insert(IdentityOf(file));
  }
  for (const RemovedFile& removed : compaction.actions.removes) {
    identities.insert(IdentityOf(removed.file));
  }
  if (identities.size() < compaction.actions.adds.size() + compaction.actions.removes.size()) {
    Fail("DELTA_LOG_FILE_DAMAGED", "{} names a file twice, and some of its commits are missing.",
         compaction.path);
  }
}

// The next files that lead from `version` toward `target`. A compaction is only a copy, so it is
// read only in place of commits that are missing.
std::vector<LogFile> NextFiles(const TableFolder& folder, const LogListing& listing,
                               int64_t version, int64_t target) {
  const std::map<int64_t, int64_t>& commits = listing.commit_times;
  std::vector<LogFile> files;
  while (version < target && files.size() < kFilesAtOnce) {
    const int64_t first = version + 1;
    const auto compaction = listing.compactions.find(first);
    const int64_t last = compaction == listing.compactions.end() ? first : compaction->second;
    const bool is_compacted =
        first < last && last < target &&
        std::distance(commits.lower_bound(first), commits.upper_bound(last)) <= last - first;
    version = is_compacted ? last : first;
    files.push_back(
        {is_compacted ? CompactionPath(folder, first, last) : CommitPath(folder, first), version});
  }
  return files;
}

// Commits are read by name: a listing that runs beside a writer can miss one.
void ReplayCommits(const TableFolder& folder, const LogListing& listing, int64_t target,
                   LogState& state, Workers& workers) {
  while (state.version < target) {
    std::vector<LogFile> files = NextFiles(folder, listing, state.version, target);
    store::ForEachRequest(folder.root(), workers, files.size(),
                          [&](size_t i) { Read(folder, files[i]); });
    for (const LogFile& file : files) {
      CheckPresent(file);
      if (file.last_version > state.version + 1) CheckReconciled(file);
      state.ApplyCommit(file.actions, AsText(file.text->bytes()));
      state.version = file.last_version;
    }
  }
}

// Takes from the commit of a checkpoint's version what the checkpoint lacks.
void ReadCommitOfCheckpoint(const TableFolder& folder, LogState& state) {
  state.mark = CommitMark::Read(folder, state.version);
  if (state.mark && IsEnabled(state.metadata->configuration, property::kInCommitTimestamps)) {
    state.in_commit_timestamp = ReadCommitInfo(folder, state.version).in_commit_timestamp;
  }
}

// Tries checkpoints from the newest back, and remembers why the first one failed.
class CheckpointSearch {
 public:
  CheckpointSearch(const TableFolder& folder, Workers& workers)
      : folder_(folder), workers_(workers) {}

  // Considers the checkpoints of `listing` up to `last_version`.
  std::optional<LogState> Find(const LogListing& listing, int64_t last_version) {
    for (size_t i = listing.checkpoints.size(); i-- > 0;) {
      if (listing.checkpoints[i].version > last_version) continue;
      try {
        return ReadCheckpoint(folder_, listing.checkpoints[i], workers_);
      } catch (const Error&) {
        workers_.CheckCancelled();
        if (!failure_) failure_ = std::current_exception();
      }
    }
    return std::nullopt;
  }

  void RethrowFailure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  const TableFolder& folder_;
  Workers& workers_;
  std::exception_ptr failure_;
};

// Whether the commit that made `snapshot` is still in the log.
bool IsStillInLog(const Snapshot& snapshot) {
  const std::optional<CommitMark>& mark = snapshot.state().mark;
  return mark && mark == CommitMark::Read(snapshot.folder(), snapshot.version());
}

// Whether the log has a version after `version`. Listing a long log is slow, so we rather ask by
// name for all that can have been committed in the `millis` in which its folder has changed.
bool HasLaterVersion(const TableFolder& folder, int64_t version, int64_t millis) {
  constexpr int64_t kMostCommitsPerMilli = 2;
  constexpr int64_t kClockTickMillis = 4;
  constexpr int64_t kListedNamesPerLookup = 4;
  const int64_t reach = (millis + kClockTickMillis) * kMostCommitsPerMilli;
  if (millis < 0 || reach > version / kListedNamesPerLookup) {
    return ListLog(folder, version).LastVersion() > version;
  }
  for (int64_t later = version + 1; later <= version + reach; ++later) {
    if (folder.store().Stat(CommitPath(folder, later))) return true;
  }
  return false;
}

// Whether the commit of `version`, which was just found missing, may once have been there.
bool IsLost(const TableFolder& folder, int64_t version) {
  const auto previous = folder.store().Stat(CommitPath(folder, version - 1));
  const auto log = folder.store().Stat(folder.log());
  // A clean-up has overtaken us.
  if (!previous || !log) return true;
  // Racing writers can look like a gap, so we ask again.
  return HasLaterVersion(folder, version, log->modified_millis - previous->modified_millis) &&
         !folder.store().Stat(CommitPath(folder, version));
}

// One listing shows whether the known commit is still there, and what has followed it.
SnapshotPtr UpdateByListing(const SnapshotPtr& known, Workers& workers) {
  const TableFolder& folder = known->folder();
  const LogListing listing = ListLog(folder, known->version());
  const int64_t new_commits = listing.LastVersion() - known->version();
  const bool is_whole = new_commits >= 0 && std::ssize(listing.commit_times) == new_commits + 1;
  const bool is_far_behind = new_commits > kFilesAtOnce && !listing.checkpoints.empty();
  if (!is_whole || is_far_behind) return nullptr;
  const auto commit = folder.store().OpenListed(folder.log(), *listing.first_commit);
  if (known->state().mark != CommitMark::Of(*commit)) return nullptr;
  if (new_commits == 0 && listing.has_queue == known->state().had_queue) return known;

  LogState state = known->state();
  state.had_queue = listing.has_queue;
  ReplayCommits(folder, listing, listing.LastVersion(), state, workers);
  return MakeSnapshot(folder, std::move(state), known.get());
}

}  // namespace

SnapshotPtr LoadSnapshot(const TableFolder& folder, std::optional<int64_t> version,
                         Workers& workers) {
  int64_t listed_from = ReadCheckpointHint(folder).value_or(0);
  if (version && *version < listed_from) listed_from = 0;
  LogListing listing = ListLog(folder, listed_from);

  CheckpointSearch search(folder, workers);
  std::optional<LogState> state = search.Find(listing, version.value_or(INT64_MAX));
  if (!state && listed_from > 0) {
    listing = ListLog(folder);
    state = search.Find(listing, listed_from - 1);
  }
  if (listing.LastVersion() < 0) return nullptr;

  const int64_t target = version.value_or(listing.LastVersion());
  if (!state) state.emplace();
  state->had_queue = listing.has_queue;
  if (state->version == target) ReadCommitOfCheckpoint(folder, *state);
  if (state->version < target && !listing.commit_times.contains(state->version + 1)) {
    search.RethrowFailure();
    if (version && state->version < 0) {
      Fail("DELTA_VERSION_NOT_FOUND", "Version {} of {} is older than its log reaches.", *version,
           folder.root());
    }
  }
  ReplayCommits(folder, listing, target, *state, workers);
  return MakeSnapshot(folder, *std::move(state), nullptr);
}

SnapshotPtr UpdateSnapshot(const SnapshotPtr& known, Workers& workers) {
  if (store::IsUrl(known->folder().root())) return UpdateByListing(known, workers);
  if (!IsStillInLog(*known)) return nullptr;

  const TableFolder& folder = known->folder();
  std::optional<LogState> state;
  int64_t next = known->version() + 1;
  for (; const std::optional<Buffer> commit = folder.store().Read(CommitPath(folder, next));
       ++next) {
    workers.CheckCancelled();
    if (!state) state = known->state();
    const std::string_view text = AsText(commit->bytes());
    state->ApplyCommit(ParseActions(text, CommitPath(folder, next)), text);
  }

  if (IsLost(folder, next)) return nullptr;
  return state ? MakeSnapshot(folder, *std::move(state), known.get()) : known;
}

SnapshotPtr MakeSnapshot(const TableFolder& folder, LogState state, const Snapshot* earlier) {
  if (!state.protocol || !state.metadata) {
    Fail("DELTA_STATE_RECOVER_ERROR", "The log of {} has no {} action up to version {}.",
         folder.root(), state.protocol ? "metaData" : "protocol", state.version);
  }

  const std::string_view clustering = state.Domain(kClusteringDomain);
  if (earlier != nullptr && earlier->state().protocol == state.protocol &&
      earlier->state().metadata == state.metadata &&
      earlier->state().Domain(kClusteringDomain) == clustering) {
    return std::make_shared<Snapshot>(folder, std::move(state), earlier->shared_definition());
  }

  try {
    auto definition = std::make_shared<Definition>(*state.protocol, *state.metadata, clustering);
    return std::make_shared<Snapshot>(folder, std::move(state), std::move(definition));
  } catch (const Error& error) {
    Fail(error.error_class(), "Cannot read {}. {}", folder.root(), error.message());
  }
}

}  // namespace bayou::delta
