#include "commands/state/lineage.h"

#include <algorithm>
#include <charconv>
#include <utility>
#include <vector>

#include "base/error.h"
#include "delta/history.h"
#include "delta/reserved_transactions.h"
#include "store/read_ahead.h"
#include "store/url.h"

namespace bayou::commands::state {
namespace {

// Nothing if the log has been cleaned of the commit.
template <typename Read>
auto IfInLog(Read read, const delta::TableFolder& folder, int64_t version)
    -> std::optional<decltype(read(folder, version))> try {
  return read(folder, version);
} catch (const Error& error) {
  if (error.error_class() != "DELTA_VERSION_NOT_FOUND") throw;
  return std::nullopt;
}

bool ReplacesAllRows(const std::string& operation) {
  return operation == "RESTORE" || operation == "TRUNCATE" || operation == "CLONE" ||
         operation.find("REPLACE TABLE") != std::string::npos;
}

std::optional<int64_t> RestoredVersion(const delta::CommitInfo& info) {
  for (const auto& [key, text] : info.operation_parameters.value_or(delta::TextMap())) {
    if (key != "version" || !text) continue;
    int64_t version = 0;
    const char* end = text->data() + text->size();
    if (!text->empty() && std::from_chars(text->data(), end, version).ptr == end) return version;
  }
  return std::nullopt;
}

Resolved Lost(std::string why) { return {.manifest = {.doubt = std::move(why)}, .is_lost = true}; }

Resolved Doubted(Resolved state, std::string why) {
  state.manifest.doubt = std::move(why);
  return state;
}

class Resolver {
 public:
  Resolver(const OpenTable& table, const std::string& name, Workers& workers)
      : table_(table),
        snapshot_(*table.snapshot),
        log_(snapshot_.folder()),
        folder_(log_, name),
        workers_(workers) {}

  Resolved Run() {
    const std::optional<int64_t> number = CommittedNumber(snapshot_, folder_.name());
    return number ? Follow(*number) : FindWithoutTransaction();
  }

 private:
  // The commits after `version`, counted from the snapshot's own.
  template <typename Commit>
  store::ReadAhead<std::optional<Commit>> ReadBackwards(Commit (*read)(const delta::TableFolder&,
                                                                       int64_t),
                                                        int64_t version) const {
    const auto count = static_cast<size_t>(std::max<int64_t>(snapshot_.version() - version, 0));
    return {log_.root(), count,
            [this, read](size_t age) { return IfInLog(read, log_, snapshot_.version() - age); }};
  }

  std::optional<int64_t> NumberIn(const delta::Actions& commit) const {
    const auto found = std::ranges::find(commit.transactions, delta::ReservedAppId(folder_.name()),
                                         &delta::AppTransaction::app_id);
    return found != commit.transactions.end() ? std::optional(found->version) : std::nullopt;
  }

  // There may be no state, or only the files of a write that was killed. Or the `txn` has expired,
  // and then the commit that held it says which manifest counts.
  Resolved FindWithoutTransaction() {
    int64_t oldest_read = snapshot_.version();
    folder_.Visit(workers_, [&](int64_t, const Manifest& manifest) {
      oldest_read = std::min(oldest_read, manifest.read_version);
    });
    auto commits = ReadBackwards(delta::ReadCommit, oldest_read);
    for (int64_t version = snapshot_.version(); version > oldest_read; --version) {
      workers_.CheckCancelled();
      const std::optional<delta::Actions> commit = commits.Take(snapshot_.version() - version);
      if (!commit) return Lost("Its transaction has expired, and its commit has left the log.");
      if (const std::optional<int64_t> number = NumberIn(*commit)) return Follow(*number);
    }
    if (MayBeClonedWithoutState()) {
      return Lost("Another engine cloned the table's rows, and left the state behind.");
    }
    return {};
  }

  bool MayBeClonedWithoutState() const {
    const std::optional<delta::CommitInfo> first = IfInLog(delta::ReadCommitInfo, log_, 0);
    const bool is_clone = first && first->operation == "CLONE";
    if (is_clone && first->engine_info.value_or("").starts_with("bayou/")) return false;

    for (const delta::DataFile& file :
         is_clone ? delta::ReadCommit(log_, 0).adds : snapshot_.Files()) {
      if (!store::IsWithin(log_.Locate(file.path), log_.root())) return MayHaveStateAbove(file);
    }
    return false;
  }

  // `file` belongs to another table, whose root is at most its partition folders away.
  bool MayHaveStateAbove(const delta::DataFile& file) const try {
    const std::string below_root = folder_.path().substr(log_.root().size());
    std::string folder = log_.Resolve(file.path);
    for (size_t level = 0; level <= std::max<size_t>(file.partition_values.size(), 1); ++level) {
      folder.erase(std::min(folder.rfind('/'), folder.size()));
      if (folder.empty() || folder.ends_with('/')) break;
      if (!log_.store().List(folder + below_root).empty()) return true;
    }
    return false;
  } catch (const Error& error) {
    if (error.error_class() != "DELTA_PATH_NOT_ALLOWED") throw;
    return true;
  }

  // What became of the manifest `number` in the commits since. Only the last one that replaced all
  // rows matters.
  Resolved Follow(int64_t number) {
    std::optional<Manifest> manifest = folder_.Read(number);
    if (!manifest) return Lost(Format("Its file {} is gone.", folder_.ManifestPath(number)));

    Resolved state{*std::move(manifest), number};
    auto infos = ReadBackwards(delta::ReadCommitInfo, state.manifest.read_version);
    for (int64_t version = snapshot_.version(); version > state.manifest.read_version; --version) {
      workers_.CheckCancelled();
      const std::optional<delta::CommitInfo> info = infos.Take(snapshot_.version() - version);
      if (!info) return AcrossCleanedLog(state);
      if (ReplacesAllRows(info->operation.value_or(""))) return AfterCommit(state, version);
    }
    return state;
  }

  // Commits that are gone cannot be read, but most that replace all rows leave a mark on the table.
  Resolved AcrossCleanedLog(const Resolved& state) const {
    const Manifest& manifest = state.manifest;
    const auto is_recent = [&](const delta::DataFile& file) {
      return file.modification_time >= manifest.newest_file_millis;
    };
    // Spark's REPLACE gives the table a new id and creation time.
    const delta::Metadata& table = snapshot_.definition().metadata();
    const bool is_same_table =
        manifest.table_id == table.id && manifest.table_created_millis == table.created_time;
    const bool has_last_rows =
        manifest.newest_file_millis == 0 || std::ranges::any_of(snapshot_.Files(), is_recent);
    if (manifest.empty() || (is_same_table && has_last_rows)) return state;
    return Doubted(state,
                   "The table was replaced or lost its newest rows, in commits that have left the "
                   "log.");
  }

  Resolved AfterCommit(const Resolved& state, int64_t version) {
    const delta::Actions commit = delta::ReadCommit(log_, version);
    // Our own statements set the state in the same commit.
    if (NumberIn(commit) == state.number) return state;

    const std::string& operation = *commit.commit_info->operation;
    const std::string culprit = Format("{} in version {}", operation, version);
    if (!WasCommittedBefore(state, version)) {
      return Doubted(state, culprit + " ran while the state was being written.");
    }
    if (operation == "RESTORE") return RollBack(state, *commit.commit_info, version);

    Manifest manifest = AfterReplacement(state.manifest, culprit, !commit.adds.empty());
    const std::optional<int64_t> number = manifest.empty() ? std::nullopt : state.number;
    return {std::move(manifest), number};
  }

  bool WasCommittedBefore(const Resolved& state, int64_t end) const {
    for (int64_t version = state.manifest.read_version + 1; version < end; ++version) {
      const std::optional<delta::Actions> commit = IfInLog(delta::ReadCommit, log_, version);
      if (!commit || NumberIn(*commit) == state.number) return true;
    }
    return false;
  }

  Resolved RollBack(const Resolved& state, const delta::CommitInfo& restore, int64_t version) {
    const std::optional<int64_t> restored = RestoredVersion(restore);
    if (restored && *restored < version &&
        *restored >= delta::History(table_.snapshot).first_version()) {
      const OpenTable then{table_.place, table_.table, table_.table->At(*restored, workers_)};
      Resolved earlier = Resolve(then, folder_.name(), workers_);
      if (!earlier.is_lost) return earlier;
    }
    return Doubted(state, Format("RESTORE in version {} went back to a version whose state cannot "
                                 "be found.",
                                 version));
  }

  const OpenTable& table_;
  const delta::Snapshot& snapshot_;
  const delta::TableFolder& log_;
  const StateFolder folder_;
  Workers& workers_;
};

}  // namespace

Resolved Resolve(const OpenTable& table, const std::string& name, Workers& workers) {
  return table.snapshot ? Resolver(table, name, workers).Run() : Resolved();
}

std::set<std::string> StateNames(const OpenTable& table) {
  if (!table.snapshot) return {};
  std::set<std::string> names = StateFolder::ListNames(table.snapshot->folder());
  for (const auto& [name, number] : delta::ReservedTransactions(*table.snapshot)) {
    names.insert(name);
  }
  return names;
}

Manifest AfterReplacement(Manifest manifest, const std::string& operation, bool has_rows) {
  if (!has_rows) return {};
  if (!manifest.empty()) manifest.doubt = operation + " replaced all rows of the table.";
  manifest.newest_file_millis = 0;
  return manifest;
}

}  // namespace bayou::commands::state
