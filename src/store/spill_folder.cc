#include "store/spill_folder.h"

#include <cerrno>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "bayou/error.h"

namespace bayou::store {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "bayou-spill-";
constexpr char kLockFile[] = "/in-use";

void RemoveIfAbandoned(const std::string& folder) {
  struct stat status = {};
  const bool is_folder = lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
  if (!is_folder || status.st_uid != geteuid()) return;
  try {
    // The file stays empty until its owner has the lock.
    const PosixFile lock_file(folder + kLockFile, O_RDWR);
    if (lock_file.Size() == 0 || flock(lock_file.descriptor(), LOCK_EX | LOCK_NB) != 0) return;
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  } catch (const Error&) {
    return;
  }
}

}  // namespace

SpillFolder::SpillFolder(const std::string& parent)
    : path_(parent + "/" + std::string(kPrefix) + RandomUuid()) {
  std::error_code failure;
  for (fs::directory_iterator entry(parent, failure); !failure && entry != fs::directory_iterator();
       entry.increment(failure)) {
    if (entry->path().filename().native().starts_with(kPrefix)) RemoveIfAbandoned(entry->path());
  }
}

SpillFolder::~SpillFolder() {
  // A forked process has a copy of this object, but not of the folder.
  std::error_code ignored;
  if (creator_ == getpid()) fs::remove_all(path_, ignored);
}

void SpillFolder::Create() {
  const std::lock_guard lock(mutex_);
  if (lock_file_) return;
  MakeFolders(ParentOf(path_));
  if (mkdir(path_.c_str(), 0700) != 0 && errno != EEXIST) FailSystemCall("create", path_);

  lock_file_.emplace(path_ + kLockFile, O_RDWR | O_CREAT, 0600);
  creator_ = getpid();
  // Where there are no locks, nobody can take one to remove the folder either.
  flock(lock_file_->descriptor(), LOCK_SH);
  lock_file_->WriteAt(0, AsBytes("1"));
}

}  // namespace bayou::store
