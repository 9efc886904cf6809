#include "store/local_store.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "store/local_files.h"
#include "store/posix_file.h"

namespace bayou::store {
namespace {

bool IsMissing(int code) { return code == ENOENT || code == ENOTDIR; }

ObjectInfo Describe(std::string name, const struct stat& status) {
  return {.name = std::move(name),
          .size = status.st_size,
          .modified_millis = status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1'000'000,
          .is_folder = S_ISDIR(status.st_mode)};
}

// A name beside `path` that Delta's readers ignore.
std::string HiddenSibling(const std::string& path) {
  return Format("{}/.{}.tmp", ParentOf(path), RandomUuid());
}

// Holds bytes under a hidden name, until it goes out of scope.
class StagedFile {
 public:
  explicit StagedFile(const std::string& final_path)
      : file_(HiddenSibling(final_path), O_WRONLY | O_CREAT | O_EXCL) {}
  ~StagedFile() { unlink(file_.path().c_str()); }

  const PosixFile* operator->() const { return &file_; }

 private:
  PosixFile file_;
};

class LocalStore final : public ObjectStore {
 public:
  std::unique_ptr<InputFile> Open(const std::string& path, std::optional<int64_t>) override {
    return OpenLocalFile(path);
  }

  std::optional<Buffer> Read(const std::string& path) override {
    if (access(path.c_str(), F_OK) != 0 && IsMissing(errno)) return std::nullopt;
    const std::unique_ptr<InputFile> file = OpenLocalFile(path);
    Buffer content(file->size());
    file->ReadAt(0, content.As<uint8_t>());
    return content;
  }

  std::optional<ObjectInfo> Stat(const std::string& path) override {
    struct stat status = {};
    if (stat(path.c_str(), &status) == 0) return Describe(path.substr(path.rfind('/') + 1), status);
    if (!IsMissing(errno)) FailSystemCall("inspect", path);
    return std::nullopt;
  }

  std::vector<ObjectInfo> List(const std::string& folder, std::string_view after) override {
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
    if (!listing && IsMissing(errno)) return {};
    if (!listing) FailSystemCall("list", folder);

    std::vector<ObjectInfo> objects;
    while (const dirent* entry = NextEntry(*listing, folder)) {
      const std::string_view name = entry->d_name;
      if (name <= after || name == "." || name == "..") continue;

      struct stat status = {};
      if (fstatat(dirfd(listing.get()), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
        objects.push_back(Describe(std::string(name), status));
      } else if (!IsMissing(errno)) {
        FailSystemCall("list", folder);
      }
    }
    std::ranges::sort(objects, {}, &ObjectInfo::name);
    return objects;
  }

  std::unique_ptr<Upload> BeginUpload() override { return BeginLocalUpload(); }

  PutOutcome PutIfAbsent(const std::string& path, Bytes bytes) override {
    // The loser of a race need not wait for the disk to learn of it.
    if (access(path.c_str(), F_OK) == 0) return PutOutcome::kExists;

    CreateFolder(ParentOf(path));
    bool is_linked = false;
    {
      const StagedFile staged(path);
      staged->WriteAt(0, bytes);
      staged->Sync();
      is_linked = link(staged->path().c_str(), path.c_str()) == 0;
      if (!is_linked && errno != EEXIST) FailSystemCall("create", path);
    }
    // Over NFS, a link that was sent twice finds itself, so the folder is synced either way.
    SyncFolder(ParentOf(path));
    return is_linked ? PutOutcome::kCreated : PutOutcome::kExists;
  }

  void Put(const std::string& path, Bytes bytes) override {
    const StagedFile staged(path);
    staged->WriteAt(0, bytes);
    if (rename(staged->path().c_str(), path.c_str()) != 0) FailSystemCall("replace", path);
  }

  void Delete(std::span<const std::string> paths) override {
    for (const std::string& path : paths) {
      if (remove(path.c_str()) != 0 && !IsMissing(errno) && errno != ENOTEMPTY) {
        FailSystemCall("delete", path);
      }
    }
  }

  void CreateFolder(const std::string& path) override {
    for (const std::string& changed : MakeFolders(path)) {
      SyncFolder(changed);
    }
  }

  void RenameFolder(const std::string& from, const std::string& to) override {
    CreateFolder(ParentOf(to));
    if (rename(from.c_str(), to.c_str()) != 0) FailSystemCall("rename", from);
    SyncFolder(ParentOf(to));
    SyncFolder(ParentOf(from));
  }

  void DeleteFolder(const std::string& path) override {
    const std::string hidden = HiddenSibling(path);
    RenameFolder(path, hidden);
    std::error_code failure;
    std::filesystem::remove_all(hidden, failure);
    if (failure) Fail("IO_ERROR", "Cannot delete {}: {}.", hidden, failure.message());
  }

 private:
  static const dirent* NextEntry(DIR& listing, const std::string& folder) {
    errno = 0;
    const dirent* entry = readdir(&listing);
    if (errno != 0) FailSystemCall("list", folder);
    return entry;
  }
};

}  // namespace

std::shared_ptr<ObjectStore> MakeLocalStore() { return std::make_shared<LocalStore>(); }

}  // namespace bayou::store
