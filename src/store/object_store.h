// The one seam for I/O. A path is absolute or a URL (url.h). It is unescaped, and '/' separates its
// parts.
// A missing object is PATH_NOT_FOUND, and any other failure IO_ERROR; both name the path.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"

namespace bayou::store {

struct ObjectInfo {
  std::string name;  // Relative to the folder that was listed.
  int64_t size = 0;
  int64_t modified_millis = 0;
  bool is_folder = false;
  std::string tag;  // In a cloud: changes whenever the content does.
};

struct ByteRange {
  int64_t end() const { return offset + size; }

  int64_t offset = 0;
  int64_t size = 0;
};

// Keeps fetched ranges in memory, for as long as there is room. It may outlive its file.
using Prefetched = std::shared_ptr<const void>;

// Credentials, endpoints and the like, by the names in docs/clouds.md.
using StorageOptions = std::map<std::string, std::string>;

// Several threads may read at once.
class InputFile {
 public:
  virtual ~InputFile() = default;

  virtual const std::string& path() const = 0;
  virtual int64_t size() const = 0;
  // Fills all of `target`, or fails.
  virtual void ReadAt(int64_t offset, std::span<uint8_t> target) const = 0;

  // Whether every read costs a round trip, unless it was announced.
  virtual bool is_remote() const { return false; }
  // Announces reads. A remote file starts to fetch them in large requests, and does not wait.
  virtual Prefetched Prefetch(std::span<const ByteRange>) const { return nullptr; }
};

// For one thread at a time.
class OutputFile {
 public:
  virtual ~OutputFile() = default;

  virtual int64_t size() const = 0;
  virtual void Append(Bytes bytes) = 0;
  // Appends a range of another file, if possible without bringing it into memory.
  virtual void AppendFrom(const InputFile& source, int64_t offset, int64_t length) = 0;
  // Makes the file readable. It is durable only after Upload::Sync.
  virtual void Close() = 0;
};

// The new files of one statement. They reach the disk in the background, and are deleted with this
// object unless Keep was called. Several threads may use it at once.
class Upload {
 public:
  virtual ~Upload() = default;

  // Creates missing folders too. `path` must be new. The file must not outlive this object.
  virtual std::unique_ptr<OutputFile> Create(const std::string& path) = 0;
  // Returns once every closed file, and its name, would survive a power cut.
  virtual void Sync() = 0;
  // Says that a commit names the files, or may do so.
  virtual void Keep() = 0;
};

enum class PutOutcome { kCreated, kExists, kUnknown };

// Several threads may use a store at once.
class ObjectStore {
 public:
  virtual ~ObjectStore() = default;

  // A known `size` spares remote stores a request.
  virtual std::unique_ptr<InputFile> Open(const std::string& path,
                                          std::optional<int64_t> size = std::nullopt) = 0;
  // Opens what List has just reported. A remote store may remember the content by its tag.
  virtual std::unique_ptr<InputFile> OpenListed(const std::string& folder,
                                                const ObjectInfo& object) {
    return Open(folder + "/" + object.name, object.size);
  }
  // The whole object, or nothing if it is missing.
  virtual std::optional<Buffer> Read(const std::string& path) = 0;
  virtual std::optional<ObjectInfo> Stat(const std::string& path) = 0;

  // What lies directly in `folder` and sorts after `after`, in byte order. A missing folder is
  // empty. A symbolic link is never reported as a folder, so that a walk stays inside the tree.
  virtual std::vector<ObjectInfo> List(const std::string& folder, std::string_view after = {}) = 0;

  virtual std::unique_ptr<Upload> BeginUpload() = 0;

  // Creates `path`, whole and durably, only if nothing is there. kUnknown means that the request
  // may have landed: read the object back before retrying, and delete nothing that it refers to.
  virtual PutOutcome PutIfAbsent(const std::string& path, Bytes bytes) = 0;
  // Creates or replaces `path` in one step, but not durably. It is for hints.
  virtual void Put(const std::string& path, Bytes bytes) = 0;

  // Deletes objects and empty folders. One that is missing is no error.
  virtual void Delete(std::span<const std::string> paths) = 0;

  virtual void CreateFolder(const std::string& path) = 0;
  // Moves a folder in one step. Nothing may be at `to`. A cloud cannot, and refuses.
  virtual void RenameFolder(const std::string& from, const std::string& to) = 0;
  // Makes a folder vanish in one step, with all that it holds. In a cloud the objects go one after
  // another, the oldest first.
  virtual void DeleteFolder(const std::string& path) = 0;

  // Adds options for the URLs in `folder`, or for all if it is empty.
  virtual void Configure(std::string_view /*folder*/, const StorageOptions&) {}
  // Bounds the bytes that are on their way to or from a cloud.
  virtual void LimitMemory(size_t /*bytes*/) {}
};

}  // namespace bayou::store
