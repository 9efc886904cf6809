#include "commands/files/listing.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include <fnmatch.h>

#include "base/error.h"
#include "commands/session/settings.h"
#include "commands/session/warehouse.h"
#include "delta/partition_values.h"
#include "delta/table_folder.h"
#include "store/read_ahead.h"
#include "store/url.h"

namespace bayou::commands {
namespace {

constexpr const char* kWildcards = "*?[";
constexpr size_t kMaxGlobChoices = 10'000;

bool IsPartition(std::string_view name) { return name.find('=') != std::string_view::npos; }

// Hadoop adds the suffix to a file while it is being copied.
bool IsHidden(std::string_view name) {
  return name.starts_with('.') || (name.starts_with('_') && !IsPartition(name)) ||
         name.ends_with("._COPYING_");
}

// One text for each choice in the first braces of `glob`. Empty if it has none.
std::vector<std::string> ExpandBraces(const std::string& glob) {
  std::vector<size_t> marks;  // The outer braces, and the commas between them.
  int depth = 0;
  for (size_t i = 0; i < glob.size() && (depth > 0 || marks.empty()); ++i) {
    const char next = glob[i];
    depth += next == '{' ? 1 : 0;
    if (depth == 1 && (next == '{' || next == ',' || next == '}')) marks.push_back(i);
    depth -= next == '}' && depth > 0 ? 1 : 0;
    i += next == '\\' ? 1 : 0;
  }
  std::vector<std::string> expanded;
  for (size_t i = 1; i < marks.size() && depth == 0; ++i) {
    expanded.push_back(glob.substr(0, marks.front()) +
                       glob.substr(marks[i - 1] + 1, marks[i] - marks[i - 1] - 1) +
                       glob.substr(marks.back() + 1));
  }
  return expanded;
}

class Lister {
 public:
  Lister(store::ObjectStore& store, const Listing& listing) : store_(store), listing_(listing) {
    if (listing.name_glob) name_glob_.emplace(*listing.name_glob);
  }

  bool found_path() const { return found_path_; }
  std::vector<ListedFile>& files() { return files_; }

  // Returns whether anything is at `path`.
  bool AddPath(const std::string& path) {
    const std::optional<store::ObjectInfo> info = store_.Stat(path);
    if (info) AddRoot(path, *info);
    return info.has_value();
  }

  // What comes before `from` is taken as it stands.
  void AddGlob(const std::string& glob, size_t from) {
    const size_t wildcard = glob.find_first_of(kWildcards, from);
    if (wildcard == std::string::npos) {
      AddPath(glob);
      return;
    }
    const size_t start = glob.rfind('/', wildcard) + 1;
    const size_t end = std::min(glob.find('/', wildcard), glob.size());
    const std::string folder = glob.substr(0, start);
    const std::string part = glob.substr(start, end - start);
    for (const store::ObjectInfo& child : List(folder.substr(0, std::max<size_t>(start - 1, 1)))) {
      if (IsHidden(child.name) || fnmatch(part.c_str(), child.name.c_str(), 0) != 0) continue;
      if (end == glob.size()) {
        AddRoot(folder + child.name, child);
      } else if (child.is_folder) {
        AddGlob(folder + child.name + glob.substr(end), start + child.name.size());
      }
    }
  }

 private:
  std::vector<store::ObjectInfo> List(const std::string& folder) {
    std::vector<store::ObjectInfo> children = store_.List(folder);
    if (listing_.refuses_tables &&
        std::ranges::count(children, "_delta_log", &store::ObjectInfo::name) > 0) {
      Fail("DELTA_INVALID_FORMAT",
           "{} is a Delta table, and its files hold old rows too. Read it as delta.`{}`.", folder,
           folder);
    }
    if (!store::IsUrl(folder)) FollowLinks(folder, children);
    return children;
  }

  // A store lists a link as a small file. As in Spark, it stands for what it leads to, if anything.
  void FollowLinks(const std::string& folder, std::vector<store::ObjectInfo>& children) {
    std::set<std::string> links;
    std::error_code is_gone;
    for (const auto& entry : std::filesystem::directory_iterator(folder, is_gone)) {
      if (entry.is_symlink(is_gone)) links.insert(entry.path().filename());
    }
    std::erase_if(children, [&](const auto& child) { return links.contains(child.name); });
    for (const std::string& link : links) {
      if (IsHidden(link)) continue;
      if (auto target = store_.Stat(folder + "/" + link)) children.push_back(*std::move(target));
    }
  }

  void AddRoot(const std::string& root, const store::ObjectInfo& info) {
    found_path_ = true;
    if (listing_.base && !store::IsWithin(root, *listing_.base)) {
      Fail("INVALID_OPTION_VALUE", "{} does not lie below the basePath {}.", root, *listing_.base);
    }
    const std::string base = listing_.base.value_or(root);
    if (!info.is_folder) return AddFile(base, root, info);
    AddChildren(base, root, List(root), listing_.recursive);
  }

  void AddFile(const std::string& base, const std::string& path, const store::ObjectInfo& info) {
    if (name_glob_ && !name_glob_->Matches(path.substr(path.rfind('/') + 1))) return;
    files_.push_back({path, info.size, info.modified_millis,
                      listing_.finds_partitions ? PartitionBelow(base, path) : FolderValues()});
  }

  void AddChildren(const std::string& base, const std::string& path,
                   const std::vector<store::ObjectInfo>& children, bool recursive) {
    std::vector<std::string> folders;
    for (const store::ObjectInfo& child : children) {
      if (IsHidden(child.name)) continue;
      if (!child.is_folder) {
        AddFile(base, path + "/" + child.name, child);
      } else if (recursive || IsPartition(child.name)) {
        folders.push_back(path + "/" + child.name);
      }
    }
    store::ReadAhead<std::vector<store::ObjectInfo>> listed(
        path, folders.size(), [&](size_t i) { return List(folders[i]); });
    for (size_t i = 0; i < folders.size(); ++i) {
      AddChildren(base, folders[i], listed.Take(i), /*recursive=*/true);
    }
  }

  store::ObjectStore& store_;
  const Listing& listing_;
  std::optional<Glob> name_glob_;
  bool found_path_ = false;
  std::vector<ListedFile> files_;
};

}  // namespace

Listing Listing::Of(const sql::ast::Options& options) {
  Listing listing;
  for (const auto& [name, value] : options) {
    if (name == "recursivefilelookup") {
      listing.recursive = ParseBoolean("recursiveFileLookup", value);
      listing.finds_partitions = !listing.recursive;
    } else if (name == "pathglobfilter") {
      listing.name_glob = value;
    } else if (name == "basepath") {
      listing.base = AbsolutePath(value);
    }
  }
  return listing;
}

bool Listing::HasOption(std::string_view name) {
  return name == "recursivefilelookup" || name == "pathglobfilter" || name == "basepath";
}

std::vector<ListedFile> ListDataFiles(store::ObjectStore& store, const std::string& path,
                                      const Listing& listing) {
  Lister lister(store, listing);
  if (!lister.AddPath(path) && path.find_first_of("*?[{") != std::string::npos) {
    const Glob glob(path);
    for (const std::string& choice : glob.choices()) {
      lister.AddGlob(choice, 0);
    }
  }
  if (!lister.found_path()) Fail("PATH_NOT_FOUND", "Path does not exist: {}.", path);

  std::vector<ListedFile> files = std::move(lister.files());
  std::ranges::sort(files, {}, &ListedFile::path);
  const auto repeats = std::ranges::unique(files, {}, &ListedFile::path);
  files.erase(repeats.begin(), repeats.end());
  return files;
}

FolderValues PartitionBelow(std::string_view base, std::string_view path) {
  FolderValues values;
  path.remove_prefix(std::min(base.size(), path.size()));
  for (size_t end = 0; (end = path.find('/')) != path.npos; path.remove_prefix(end + 1)) {
    const std::string_view name = path.substr(0, end);
    const size_t equals = name.find('=');
    if (equals == name.npos || equals == 0) continue;
    const std::string value = delta::DecodePercents(name.substr(equals + 1));
    values.emplace_back(delta::DecodePercents(name.substr(0, equals)),
                        value == delta::kNullPartition ? std::nullopt : std::optional(value));
  }
  return values;
}

Glob::Glob(const std::string& text) {
  std::vector<std::string> open = {text};
  for (size_t steps = 0; !open.empty(); ++steps) {
    if (steps > kMaxGlobChoices) {
      Fail("EXCEED_LIMIT_LENGTH", "A glob may have {} choices.", kMaxGlobChoices);
    }
    std::string glob = std::move(open.back());
    open.pop_back();
    const std::vector<std::string> expanded = ExpandBraces(glob);
    if (expanded.empty()) choices_.push_back(std::move(glob));
    open.insert(open.end(), expanded.begin(), expanded.end());
  }
}

bool Glob::Matches(const std::string& path) const {
  return std::ranges::any_of(choices_, [&](const std::string& choice) {
    return fnmatch(choice.c_str(), path.c_str(), FNM_PATHNAME) == 0;
  });
}

}  // namespace bayou::commands
