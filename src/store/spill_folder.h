#pragma once

#include <mutex>
#include <optional>
#include <string>

#include <sys/types.h>

#include "store/posix_file.h"

namespace bayou::store {

// A private folder for temporary files that must have names. It holds a locked file, so that a
// later process can tell when its owner was killed, and remove it. Thread-safe.
class SpillFolder {
 public:
  // Chooses a name in `parent`, and removes the folders that dead processes left there.
  explicit SpillFolder(const std::string& parent);
  ~SpillFolder();

  const std::string& path() const { return path_; }
  // Most sessions never spill, so the folder exists only after this call.
  void Create();

 private:
  const std::string path_;
  std::mutex mutex_;
  std::optional<PosixFile> lock_file_;
  pid_t creator_ = 0;
};

}  // namespace bayou::store
