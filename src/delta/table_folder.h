// Where a table lives, and which paths its log may lead a reader to.

#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "store/object_store.h"
#include "store/url.h"

namespace bayou::delta {

using store::IsWithin;

// The folders in which a log may name files besides its table's own, as a shallow clone does:
// the warehouse, the tables that the user named, and what the user allowed. Thread-safe.
class AllowedFolders {
 public:
  void Add(std::string_view folder);
  // Replaces the folders of the last call.
  void Choose(std::vector<std::string> folders);
  bool Contain(std::string_view path) const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> folders_;
  std::vector<std::string> chosen_;
};

// Cheap to copy.
class TableFolder {
 public:
  // `root` is an absolute path or a URL. With no `allowed`, the log may name only files under it.
  TableFolder(std::shared_ptr<store::ObjectStore> store, std::string_view root,
              std::shared_ptr<const AllowedFolders> allowed = nullptr);

  store::ObjectStore& store() const { return *store_; }
  // It has no closing slash.
  const std::string& root() const { return root_; }
  std::string log() const { return root_ + "/_delta_log"; }

  // The absolute path of a file that the log names by `uri`, for reading it. A log is untrusted:
  // a path outside the table and the allowed folders is DELTA_PATH_NOT_ALLOWED.
  std::string Resolve(std::string_view uri) const;
  // The same path with no such check, for comparing it with others. One that lies in the table
  // starts with root(), whichever of its cloud's schemes the log uses.
  std::string Locate(std::string_view uri) const;

 private:
  std::shared_ptr<store::ObjectStore> store_;
  std::string root_;
  std::shared_ptr<const AllowedFolders> allowed_;
};

// A path as the log spells it, with percent escapes.
std::string PathToUri(std::string_view path);
// The reverse. It drops "file:", and leaves a relative path relative.
std::string UriToPath(std::string_view uri);
std::string DecodePercents(std::string_view text);

}  // namespace bayou::delta
