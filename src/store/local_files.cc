#include "store/local_files.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <unistd.h>

#include "bayou/error.h"
#include "store/posix_file.h"

namespace bayou::store {
namespace {

// The disk is asked to start writing after this many bytes, so that a sync finds little to do.
constexpr int64_t kWritebackBytes = 2 << 20;
// Closed files stay open until they are synced, since only then is a write error sure to be seen.
constexpr size_t kMaxUnsyncedFiles = 128;
constexpr int64_t kCopyBytes = 1 << 20;
constexpr int kMaxCreateTries = 3;

// VACUUM, or another writer, may take an empty folder away just before the file is in it.
PosixFile CreateWithFolders(const std::string& path) {
  for (int tries = 1;; ++tries) {
    try {
      MakeFolders(ParentOf(path));
      return {path, O_WRONLY | O_CREAT | O_EXCL};
    } catch (const Error& error) {
      if (error.error_class() != "PATH_NOT_FOUND" || tries == kMaxCreateTries) throw;
    }
  }
}

// Whether the name of `folder` may not be on the disk yet. Having found it there proves nothing: a
// write that failed, or one that is still running, may have made it. A table's first commit has
// synced the folders that lead to the table.
bool MayBeNew(const std::string& folder) {
  return access((folder + "/_delta_log").c_str(), F_OK) != 0 &&
         access(ParentOf(folder).c_str(), R_OK | W_OK) == 0;
}

class LocalInputFile final : public InputFile {
 public:
  // Without O_NONBLOCK, a named pipe in the place of a file would keep us waiting for ever.
  explicit LocalInputFile(const std::string& path)
      : file_(path, O_RDONLY | O_NONBLOCK), size_(file_.Size()) {}

  const std::string& path() const override { return file_.path(); }
  int64_t size() const override { return size_; }
  void ReadAt(int64_t offset, std::span<uint8_t> target) const override {
    file_.ReadAt(offset, target);
  }
  int descriptor() const { return file_.descriptor(); }

 private:
  PosixFile file_;
  int64_t size_;
};

class LocalUpload final : public Upload {
 public:
  ~LocalUpload() override {
    for (const std::string& path : unkept_) {
      unlink(path.c_str());
    }
  }

  std::unique_ptr<OutputFile> Create(const std::string& path) override;

  void Sync() override {
    const std::lock_guard lock(mutex_);
    SyncFiles(std::exchange(unsynced_files_, {}));
    for (const std::string& folder : std::exchange(unsynced_folders_, {})) {
      SyncFolder(folder);
    }
  }

  void Keep() override {
    const std::lock_guard lock(mutex_);
    unkept_.clear();
  }

  void AddClosed(PosixFile file) {
    std::unique_lock lock(mutex_);
    unsynced_files_.push_back(std::move(file));
    if (unsynced_files_.size() < kMaxUnsyncedFiles) return;
    const std::vector<PosixFile> files = std::exchange(unsynced_files_, {});
    lock.unlock();
    SyncFiles(files);
  }

 private:
  static void SyncFiles(const std::vector<PosixFile>& files) {
    for (const PosixFile& file : files) {
      file.Sync();
    }
  }

  std::mutex mutex_;
  std::vector<std::string> unkept_;
  std::vector<PosixFile> unsynced_files_;
  std::set<std::string> unsynced_folders_;
};

class LocalOutputFile final : public OutputFile {
 public:
  LocalOutputFile(LocalUpload& upload, PosixFile file) : upload_(upload), file_(std::move(file)) {}

  int64_t size() const override { return size_; }

  void Append(Bytes bytes) override {
    file_.WriteAt(size_, bytes);
    size_ += std::ssize(bytes);
    if (size_ - written_back_ >= kWritebackBytes) StartWriteback(size_ / kCopyBytes * kCopyBytes);
  }

  void AppendFrom(const InputFile& source, int64_t offset, int64_t length) override {
    const int64_t end = offset + length;
    // The kernel declines between some file systems. The loop below then does the rest, and
    // reports any real failure.
    const auto* local = dynamic_cast<const LocalInputFile*>(&source);
    while (local != nullptr && offset < end) {
      if (copy_file_range(local->descriptor(), &offset, file_.descriptor(), &size_, end - offset,
                          0) <= 0) {
        break;
      }
    }

    const ByteRange rest{offset, end - offset};
    const Prefetched prefetched = source.Prefetch({&rest, 1});
    Buffer piece;
    do {
      piece.Resize(std::min(end - offset, kCopyBytes));
      source.ReadAt(offset, piece.As<uint8_t>());
      Append(piece.bytes());
      offset += std::ssize(piece);
    } while (offset < end);
  }

  void Close() override {
    StartWriteback(size_);
    upload_.AddClosed(std::move(file_));
  }

 private:
  // Only a hint: the sync that follows reports failures.
  void StartWriteback(int64_t end) {
    sync_file_range(file_.descriptor(), written_back_, end - written_back_, SYNC_FILE_RANGE_WRITE);
    written_back_ = end;
  }

  LocalUpload& upload_;
  PosixFile file_;
  off64_t size_ = 0;
  int64_t written_back_ = 0;
};

std::unique_ptr<OutputFile> LocalUpload::Create(const std::string& path) {
  auto file = std::make_unique<LocalOutputFile>(*this, CreateWithFolders(path));

  const std::lock_guard lock(mutex_);
  unkept_.push_back(path);
  std::string folder = ParentOf(path);
  while (unsynced_folders_.insert(folder).second && MayBeNew(folder)) {
    folder = ParentOf(folder);
  }
  return file;
}

}  // namespace

std::unique_ptr<InputFile> OpenLocalFile(const std::string& path) {
  return std::make_unique<LocalInputFile>(path);
}

std::unique_ptr<Upload> BeginLocalUpload() { return std::make_unique<LocalUpload>(); }

}  // namespace bayou::store
