#include "store/posix_file.h"

#include <cerrno>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

namespace bayou::store {

void FailSystemCall(std::string_view action, const std::string& path) {
  const int code = errno;
  Fail(code == ENOENT ? "PATH_NOT_FOUND" : "IO_ERROR", "Cannot {} {}: {}.", action, path,
       std::generic_category().message(code));
}

PosixFile::PosixFile(std::string path, int flags, int mode)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, mode)) {
  if (descriptor_ < 0) FailSystemCall((flags & O_CREAT) != 0 ? "create" : "open", path_);
}

PosixFile::PosixFile(PosixFile&& other) noexcept
    : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

PosixFile::~PosixFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

int64_t PosixFile::Size() const {
  struct stat status = {};
  if (fstat(descriptor_, &status) != 0) FailSystemCall("inspect", path_);
  return status.st_size;
}

void PosixFile::ReadAt(int64_t offset, std::span<uint8_t> target) const {
  while (!target.empty()) {
    const ssize_t count = pread(descriptor_, target.data(), target.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) FailSystemCall("read", path_);
    if (count == 0) Fail("IO_ERROR", "Cannot read {}: it ends before byte {}.", path_, offset + 1);
    offset += count;
    target = target.subspan(count);
  }
}

void PosixFile::WriteAt(int64_t offset, Bytes bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) FailSystemCall("write", path_);
    offset += count;
    bytes = bytes.subspan(count);
  }
}

void PosixFile::Sync() const {
  if (fsync(descriptor_) != 0) FailSystemCall("sync", path_);
}

std::string ParentOf(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == 0 || slash == std::string::npos ? "/" : path.substr(0, slash);
}

std::vector<std::string> MakeFolders(const std::string& path) {
  if (access(path.c_str(), F_OK) == 0) return {};
  std::vector<std::string> changed = MakeFolders(ParentOf(path));
  if (mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) FailSystemCall("create", path);
  changed.push_back(ParentOf(path));
  return changed;
}

void SyncFolder(const std::string& path) { PosixFile(path, O_RDONLY | O_DIRECTORY).Sync(); }

}  // namespace bayou::store
