#include "delta/log_cleanup.h"

#include <set>
#include <string>
#include <vector>

#include "base/calendar.h"
#include "delta/checkpoint_reader.h"
#include "delta/log_files.h"
#include "delta/properties.h"
#include "store/real_folder.h"

namespace bayou::delta {
namespace {

int64_t Midnight(int64_t millis) { return millis - FloorModulo(millis, kMillisPerDay); }

// The newest version up to which every commit has expired, or -1.
int64_t LastExpiredVersion(const LogListing& listing, int64_t cutoff) {
  int64_t last = -1;
  for (const auto& [version, time] : listing.commit_times) {
    if (time > cutoff) break;
    last = version;
  }
  return last;
}

// Oldest first, so that what an interrupted clean-up leaves has no gap.
void DeleteBefore(const TableFolder& folder, const LogListing& listing, int64_t first_kept) {
  std::vector<std::string> paths;
  for (const auto& [version, name] : listing.names) {
    if (version < first_kept || (version == first_kept && name.ends_with(".compacted.json"))) {
      paths.push_back(folder.log() + "/" + name);
    }
  }
  folder.store().Delete(paths);
}

// A young sidecar may belong to a checkpoint that is being written.
void DeleteUnusedSidecars(const TableFolder& folder) {
  if (!store::IsRealFolder(folder.store(), SidecarFolder(folder))) return;

  std::set<std::string> unused;
  for (const store::ObjectInfo& file : folder.store().List(SidecarFolder(folder))) {
    if (!file.is_folder && file.modified_millis < Midnight(NowMillis() - kMillisPerDay)) {
      unused.insert(SidecarFolder(folder) + "/" + file.name);
    }
  }
  if (unused.empty()) return;

  for (const Checkpoint& checkpoint : ListLog(folder).checkpoints) {
    for (const std::string& path : ReadSidecarPaths(folder, checkpoint)) {
      unused.erase(path);
    }
  }
  folder.store().Delete(std::vector(unused.begin(), unused.end()));
}

}  // namespace

int64_t CleanLog(const Snapshot& latest, int64_t oldest_millis, Workers& workers) {
  const Definition& table = latest.definition();
  const Properties& properties = table.metadata().configuration;
  const int64_t retention =
      DurationProperty(properties, property::kLogRetention).value_or(30 * kMillisPerDay);
  const int64_t cutoff = Midnight(NowMillis() - retention);
  if (cutoff < oldest_millis ||
      BooleanProperty(properties, property::kExpiredLogCleanup) == false) {
    return oldest_millis;
  }

  const TableFolder& folder = latest.folder();
  const LogListing listing = ListLog(folder);
  const int64_t last_expired = LastExpiredVersion(listing, cutoff);
  const Checkpoint* first_kept = nullptr;
  int64_t next_useful = NowMillis();
  for (const Checkpoint& checkpoint : listing.checkpoints) {
    if (checkpoint.version <= last_expired) {
      first_kept = &checkpoint;
    } else if (listing.commit_times.contains(checkpoint.version)) {
      next_useful = listing.commit_times.at(checkpoint.version);
      break;
    }
  }

  // Under checkpoint protection, the history before that version may only go all at once.
  const int64_t protected_before =
      IntegerProperty(properties, property::kProtectedBefore).value_or(0);
  if (first_kept != nullptr && first_kept->version >= protected_before &&
      first_kept->version > listing.names.front().first) {
    // This fails, and nothing is deleted, unless the checkpoint can stand in for the commits.
    ReadCheckpoint(folder, *first_kept, workers);
    DeleteBefore(folder, listing, first_kept->version);
    DeleteUnusedSidecars(folder);
  }
  return next_useful;
}

}  // namespace bayou::delta
