#include "commands/copy/copy_files.h"

#include <algorithm>
#include <filesystem>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "store/url.h"

namespace bayou::commands {
namespace {

enum StateColumn : size_t { kPath, kSize, kModified };

Schema StateSchema() {
  return {{"path", TypeId::kString}, {"size", TypeId::kLong}, {"modified_millis", TypeId::kLong}};
}

std::vector<ListedFile> ListNamed(const std::string& source, std::span<const std::string> names,
                                  const Listing& listing, store::ObjectStore& store) {
  std::map<std::string, ListedFile> files;
  for (const std::string& name : names) {
    const std::string path = store::Normalize(source + "/" + name);
    const std::optional<store::ObjectInfo> info = store.Stat(path);
    if (!info || info->is_folder || !store::IsWithin(path, source)) {
      Fail("PATH_NOT_FOUND", "FILES names {}, which is no file below {}.", name, source);
    }
    files[path] = {path, info->size, info->modified_millis,
                   listing.finds_partitions ? PartitionBelow(source, path) : FolderValues()};
  }
  std::vector<ListedFile> listed;
  for (auto& [path, file] : files) {
    listed.push_back(std::move(file));
  }
  return listed;
}

// A pattern is for the path below the source. It may name folders, whose files it then takes.
std::vector<ListedFile> ListMatching(const std::string& source, const std::string& pattern,
                                     Listing listing, store::ObjectStore& store) {
  listing.recursive = true;
  const Glob glob(pattern.ends_with('/') ? pattern.substr(0, pattern.size() - 1) : pattern);
  std::vector<ListedFile> files = ListDataFiles(store, source, listing);
  std::erase_if(files, [&](const ListedFile& file) {
    const bool is_below = file.path.starts_with(source + "/");
    std::string rest = file.path.substr(is_below ? source.size() + 1 : file.path.rfind('/') + 1);
    while (!glob.Matches(rest)) {
      const size_t slash = rest.rfind('/');
      if (slash == std::string::npos) return true;
      rest.resize(slash);
    }
    return false;
  });
  return files;
}

// To load nothing would look like success.
void RefuseOnlyDeeperFiles(const std::string& source, const std::optional<std::string>& ignored,
                           Listing listing, store::ObjectStore& store) {
  listing.recursive = true;
  for (const ListedFile& file : ListDataFiles(store, source, listing)) {
    if (ignored && store::IsWithin(file.path, *ignored)) continue;
    Fail("COPY_INTO_SOURCE_IN_FOLDERS",
         "{} has files only in its folders, such as {}. Set the format option recursiveFileLookup "
         "to true to load those, or to false to leave them.",
         source, file.path);
  }
}

}  // namespace

std::vector<ListedFile> ListCopiedFiles(const ast::CopyInto& statement,
                                        const std::optional<std::string>& ignored,
                                        store::ObjectStore& store) {
  const std::string source = AbsolutePath(statement.source);
  const Listing listing = Listing::Of(statement.format_options);
  std::vector<ListedFile> files;
  if (!statement.files.empty()) {
    files = ListNamed(source, statement.files, listing, store);
  } else if (statement.pattern) {
    files = ListMatching(source, *statement.pattern, listing, store);
  } else {
    files = ListDataFiles(store, source, listing);
    if (files.empty() && !FindOption(statement.format_options, "recursiveFileLookup")) {
      RefuseOnlyDeeperFiles(source, ignored, listing, store);
    }
  }
  std::erase_if(files, [&](const ListedFile& file) {
    return file.size == 0 || (ignored && store::IsWithin(file.path, *ignored));
  });
  return files;
}

LoadedFiles::LoadedFiles(TableWrite& write) : state_(write, "copy-into") {
  state_.SetLayout({StateSchema()});
}

std::vector<std::string> LoadedFiles::Remove(std::vector<ListedFile>& files) {
  std::unordered_map<std::string, size_t> positions;
  std::vector<bool> is_loaded(files.size());
  Rows keys({StateSchema()[kPath]});
  for (size_t i = 0; i < files.size(); ++i) {
    const auto [entry, is_first] = positions.emplace(KeyOf(files[i].path), i);
    if (is_first) keys.Add({entry->first});
    is_loaded[i] = !is_first;
  }

  std::vector<std::string> changed;
  const Batch known = state_.Find(std::move(keys.batch));
  for (size_t row = 0; row < known.size; ++row) {
    const size_t i = positions.at(std::string(known.columns[kPath].StringAt(row)));
    is_loaded[i] = true;
    if (known.columns[kSize].ValueAt(row) != Value(files[i].size) ||
        known.columns[kModified].ValueAt(row) != Value(files[i].modified_millis)) {
      changed.push_back(files[i].path);
    }
  }

  std::vector<ListedFile> fresh;
  for (size_t i = 0; i < files.size(); ++i) {
    if (!is_loaded[i]) fresh.push_back(std::move(files[i]));
  }
  files = std::move(fresh);
  std::ranges::sort(changed);
  return changed;
}

void LoadedFiles::Add(std::span<const ListedFile> files) {
  std::map<std::string, const ListedFile*> distinct;
  for (const ListedFile& file : files) {
    distinct.emplace(KeyOf(file.path), &file);
  }
  Rows rows(StateSchema());
  for (const auto& [key, file] : distinct) {
    rows.Add({key, file->size, file->modified_millis});
  }
  if (!files.empty()) state_.Put(std::move(rows.batch));
  state_.Save();
}

std::string LoadedFiles::KeyOf(const std::string& path) {
  if (store::IsUrl(path)) {
    constexpr const char* kSchemes[] = {"s3", "az", "gs"};
    store::Url url = store::Url::Parse(path);
    url.scheme = kSchemes[static_cast<size_t>(url.cloud)];
    return url.ToString();
  }
  const size_t slash = path.rfind('/');
  const auto [entry, is_new] = real_folders_.try_emplace(path.substr(0, slash + 1));
  if (is_new) {
    std::error_code error;
    entry->second = std::filesystem::canonical(entry->first, error);
    if (error) Fail("IO_ERROR", "Cannot resolve {}: {}.", entry->first, error.message());
  }
  return entry->second + path.substr(slash);
}

}  // namespace bayou::commands
