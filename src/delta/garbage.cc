#include "delta/garbage.h"

#include <algorithm>
#include <mutex>
#include <unordered_set>
#include <utility>

#include "base/calendar.h"
#include "delta/deletion_vector.h"
#include "delta/history.h"
#include "delta/log_files.h"
#include "store/read_ahead.h"

namespace bayou::delta {
namespace {

constexpr int64_t kUncommittedMillis = kMillisPerDay;

// Each `name` is an absolute path.
struct Listing {
  std::vector<store::ObjectInfo> candidates;
  int64_t folder_count = 0;
};

bool IsHidden(const store::ObjectInfo& entry, const Definition& table) {
  if (!entry.name.starts_with('_') && !entry.name.starts_with('.')) return false;
  if (!entry.is_folder) return true;
  const auto is_partition = [&](const std::string& column) {
    return DecodePercents(entry.name).starts_with(column + "=");
  };
  return entry.name != "_change_data" && entry.name != kQueueFolder &&
         std::ranges::none_of(table.metadata().partition_columns, is_partition);
}

// A store may add to the name of a file until it is complete.
bool MayBelongToWrite(const store::ObjectInfo& entry) {
  constexpr std::string_view kMarks[] = {".parquet", ".bin", ".tmp", kQueueFolder};
  return entry.is_folder || std::ranges::any_of(kMarks, [&](std::string_view mark) {
           return entry.name.find(mark) != std::string::npos;
         });
}

Listing ListTable(const Snapshot& snapshot, Workers& workers) {
  const TableFolder& table = snapshot.folder();
  Listing listing;
  std::vector<store::ObjectInfo> folders = {{.name = table.root(), .is_folder = true}};
  while (!folders.empty()) {
    const std::vector<store::ObjectInfo> level = std::exchange(folders, {});
    listing.folder_count += std::ssize(level);
    std::mutex mutex;
    store::ForEachRequest(table.root(), workers, level.size(), [&](size_t i) {
      const store::ObjectInfo& folder = level[i];
      std::vector<store::ObjectInfo> entries = table.store().List(folder.name);
      const std::lock_guard lock(mutex);
      if (folder.name != table.root()) {
        if (entries.empty()) listing.candidates.push_back(folder);
        if (std::ranges::count(entries, "_delta_log", &store::ObjectInfo::name) > 0) return;
      }
      for (store::ObjectInfo& entry : entries) {
        if (IsHidden(entry, snapshot.definition())) continue;
        entry.name = folder.name + "/" + entry.name;
        (entry.is_folder ? folders : listing.candidates).push_back(std::move(entry));
      }
    });
  }

  // What a writer left when it was killed in the middle of a commit.
  for (store::ObjectInfo& entry : table.store().List(table.log())) {
    if (!entry.name.starts_with('.') || !entry.name.ends_with(".tmp")) continue;
    entry.name = table.log() + "/" + entry.name;
    listing.candidates.push_back(std::move(entry));
  }
  return listing;
}

// What the log says about the files in the table's folder. Thread-safe.
class References {
 public:
  explicit References(const TableFolder& folder) : folder_(folder) {}

  void Note(const DataFile& file, bool is_needed) {
    for (const std::string& uri : UrisOf(file)) {
      std::string path = folder_.Locate(uri);
      const std::lock_guard lock(mutex_);
      if (is_needed) {
        Keep(std::move(path));
      } else {
        committed_.insert(std::move(path));
      }
    }
  }

  bool IsNeeded(const std::string& path) const {
    return needed_.contains(path) || needed_.contains(NameOf(path));
  }
  bool WasCommitted(const std::string& path) const { return committed_.contains(path); }

 private:
  static std::string NameOf(const std::string& path) { return path.substr(path.rfind('/') + 1); }

  void Keep(std::string path) {
    // A path that seems to lie elsewhere may reach our folder through a link.
    if (!IsWithin(path, folder_.root())) path = NameOf(path);
    // Its parents are kept too, since one of them may be a link.
    while (needed_.insert(path).second && path.size() > folder_.root().size() &&
           path.find('/') != std::string::npos) {
      path.erase(path.rfind('/'));
    }
  }

  const TableFolder& folder_;
  std::mutex mutex_;
  std::unordered_set<std::string> needed_;
  std::unordered_set<std::string> committed_;
};

// Tombstones are not enough: checkpoints drop old ones, and change files never have any.
void NoteCommits(const SnapshotPtr& latest, int64_t since, int64_t needed_since,
                 References& references, Workers& workers) {
  const History history(latest);
  const auto first_after = [&](int64_t millis) {
    return history.LastCommitAt(millis).value_or(history.first_commit() - 1) + 1;
  };
  const int64_t first_needed = first_after(needed_since);
  const int64_t first = std::min(first_after(since), first_needed);

  const size_t count = history.last_version() + 1 - first;
  store::ForEachRequest(latest->folder().root(), workers, count, [&](size_t i) {
    const int64_t version = first + i;
    const Actions commit = ReadCommit(latest->folder(), version);
    const bool is_needed = version >= first_needed;
    for (const RemovedFile& removed : commit.removes) {
      references.Note(removed.file, is_needed);
    }
    for (const std::vector<DataFile>* files : {&commit.adds, &commit.change_files}) {
      for (const DataFile& file : *files) {
        references.Note(file, is_needed);
      }
    }
  });
}

}  // namespace

// Commit times can run a little ahead of the clock.
Cutoffs::Cutoffs(int64_t retention_millis, GarbageScope scope)
    : committed(retention_millis == 0 ? INT64_MAX : NowMillis() - retention_millis),
      uncommitted(scope == GarbageScope::kAll ? NowMillis() - kUncommittedMillis : INT64_MIN) {}

Garbage FindGarbage(Table& table, int64_t retention_millis, GarbageScope scope, Workers& workers) {
  const Cutoffs cutoffs(retention_millis, scope);

  // The log is read after the listing, so that it knows every committed file in it.
  const Listing listing = ListTable(*table.Latest(workers), workers);
  const SnapshotPtr latest = table.Latest(workers);
  latest->definition().CheckWritable();

  References references(latest->folder());
  for (const DataFile& file : latest->Files()) {
    references.Note(file, true);
  }
  for (const RemovedFile& removed : latest->Tombstones()) {
    references.Note(removed.file, removed.deletion_timestamp > cutoffs.committed);
  }
  NoteCommits(latest, cutoffs.uncommitted, cutoffs.committed, references, workers);

  Garbage garbage{.folder_count = listing.folder_count};
  for (const store::ObjectInfo& candidate : listing.candidates) {
    const std::string& path = candidate.name;
    const bool is_settled = references.WasCommitted(path) ||
                            (scope == GarbageScope::kAll && !MayBelongToWrite(candidate));
    if (references.IsNeeded(path) || !cutoffs.HasPassed(candidate, is_settled)) continue;
    garbage.paths.push_back(path);
    garbage.bytes += candidate.is_folder ? 0 : candidate.size;
  }
  std::ranges::sort(garbage.paths);
  return garbage;
}

}  // namespace bayou::delta
