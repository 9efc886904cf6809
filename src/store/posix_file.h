// System calls, with errors that name the path.

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"

namespace bayou::store {

// Throws for the current errno. `action` completes "Cannot ...".
[[noreturn]] void FailSystemCall(std::string_view action, const std::string& path);

// An open file descriptor.
class PosixFile {
 public:
  // `flags` and `mode` are those of open(2).
  PosixFile(std::string path, int flags, int mode = 0666);
  PosixFile(PosixFile&& other) noexcept;
  PosixFile& operator=(PosixFile&&) = delete;
  ~PosixFile();

  const std::string& path() const { return path_; }
  int descriptor() const { return descriptor_; }

  int64_t Size() const;
  void ReadAt(int64_t offset, std::span<uint8_t> target) const;
  void WriteAt(int64_t offset, Bytes bytes) const;
  void Sync() const;

 private:
  std::string path_;
  int descriptor_;
};

std::string ParentOf(const std::string& path);

// Creates `path` and its missing parents. Returns the folders that gained an entry.
std::vector<std::string> MakeFolders(const std::string& path);

void SyncFolder(const std::string& path);

}  // namespace bayou::store
