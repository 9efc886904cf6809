// The names of the files in _delta_log: PROTOCOL.md, "File Types".

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "delta/table_folder.h"

namespace bayou::delta {

std::string CommitPath(const TableFolder& folder, int64_t version);
std::string ChecksumPath(const TableFolder& folder, int64_t version);
std::string ClassicCheckpointPath(const TableFolder& folder, int64_t version);
std::string CompactionPath(const TableFolder& folder, int64_t first, int64_t last);
std::string LastCheckpointPath(const TableFolder& folder);
std::string SidecarFolder(const TableFolder& folder);

// Holds the tickets of turn.h. In a cloud it lies in the log, whose listing then shows it at no
// cost. Other engines pass over a name that is no version.
inline constexpr std::string_view kQueueFolder = "_bayou_turns";
std::string QueueFolder(const TableFolder& folder);

// A checkpoint of which every part is there.
struct Checkpoint {
  int64_t version = 0;
  std::vector<store::ObjectInfo> parts;
};

struct LogListing {
  // -1 if there is neither a commit nor a checkpoint.
  int64_t LastVersion() const;

  std::map<int64_t, int64_t> commit_times;  // By version: when the file was written.
  std::optional<store::ObjectInfo> first_commit;
  std::vector<Checkpoint> checkpoints;     // Oldest first.
  std::map<int64_t, int64_t> compactions;  // By first version: the last one of the longest.
  // The name of every file that belongs to a version, with that version.
  std::vector<std::pair<int64_t, std::string>> names;
  bool has_queue = false;  // Whether the log holds the QueueFolder.
};

LogListing ListLog(const TableFolder& folder, int64_t first_version = 0);

// The version in _last_checkpoint. It is only a hint: the file may be missing, stale or torn.
std::optional<int64_t> ReadCheckpointHint(const TableFolder& folder);

}  // namespace bayou::delta
