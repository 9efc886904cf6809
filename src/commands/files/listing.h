// Finding the data files at a path, by Spark's rules.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sql/syntax/tree.h"
#include "store/object_store.h"

namespace bayou::commands {

// The columns that folders named `column=value` stand for, unescaped. A missing value is NULL.
using FolderValues = std::vector<std::pair<std::string, std::optional<std::string>>>;

struct ListedFile {
  std::string path;
  int64_t size = 0;
  int64_t modified_millis = 0;
  FolderValues partition;
};

struct Listing {
  // From Spark's options basePath, pathGlobFilter and recursiveFileLookup. Others are ignored.
  static Listing Of(const sql::ast::Options& options);
  static bool HasOption(std::string_view name);

  // Whether folders that are not named `column=value` are searched too.
  bool recursive = false;
  bool finds_partitions = true;
  bool refuses_tables = true;  // With DELTA_INVALID_FORMAT: their files hold old rows too.
  std::optional<std::string> name_glob;
  std::optional<std::string> base;  // Where the partition folders start, if not at the path.
};

// The data files at `path`, in byte order: one file, those in a folder and its partitions, or
// those of a glob. Names that start with '_' or '.' are passed over. Fails with PATH_NOT_FOUND if
// nothing is at `path`.
std::vector<ListedFile> ListDataFiles(store::ObjectStore& store, const std::string& path,
                                      const Listing& listing);
inline std::vector<ListedFile> ListDataFiles(store::ObjectStore& store, const std::string& path,
                                             const sql::ast::Options& options) {
  return ListDataFiles(store, path, Listing::Of(options));
}

// The values of the folders between `base` and the file at `path`, which lies below it.
FolderValues PartitionBelow(std::string_view base, std::string_view path);

// Hadoop's globs: `*`, `?`, `[a-z]`, `[^a]` and `{ab,c{d,e}}`. No wildcard matches a '/'.
class Glob {
 public:
  explicit Glob(const std::string& text);

  // The glob, once for each choice that its braces give.
  const std::vector<std::string>& choices() const { return choices_; }
  bool Matches(const std::string& path) const;

 private:
  std::vector<std::string> choices_;
};

}  // namespace bayou::commands
