#include "simulation/disk.h"

#include <algorithm>
#include <utility>

#include "base/calendar.h"

namespace bayou::simulation {

void Disk::Write(const std::string& path, std::string content, bool is_synced, int64_t author) {
  files[path] = {std::make_shared<std::string>(std::move(content)), NowMillis(), is_synced, author};
}

bool Disk::WriteIfAbsent(const std::string& path, std::string content, int64_t author) {
  if (files.contains(path)) return false;
  Write(path, std::move(content), /*is_synced=*/true, author);
  if (path.ends_with(".json")) ++latest_version;
  return true;
}

void Disk::Delete(const std::string& path) {
  if (auto file = files.extract(path)) deleted.insert(std::move(file));
}

std::vector<store::ObjectInfo> Disk::List(const std::string& folder, std::string_view after) const {
  const std::string prefix = folder + "/";
  std::vector<store::ObjectInfo> entries;
  for (auto file = files.lower_bound(prefix);
       file != files.end() && file->first.starts_with(prefix); ++file) {
    const size_t slash = file->first.find('/', prefix.size());
    std::string name = file->first.substr(prefix.size(), slash - prefix.size());
    if (name <= after || (!entries.empty() && entries.back().name == name)) continue;
    entries.push_back({.name = std::move(name),
                       .size = std::ssize(*file->second.content),
                       .modified_millis = file->second.modified_millis,
                       .is_folder = slash != std::string::npos});
  }
  std::ranges::sort(entries, {}, &store::ObjectInfo::name);
  return entries;
}

void Disk::CutPower() {
  bool vanishes = false;
  for (auto entry = files.begin(); entry != files.end();) {
    File& file = entry->second;
    if (!file.is_synced) {
      file.content = std::make_shared<std::string>(*file.content, 0, file.content->size() / 2);
      vanishes = !vanishes;
    }
    entry = !file.is_synced && vanishes ? files.erase(entry) : std::next(entry);
  }
}

Disk Disk::WithDeletedFiles() const {
  Disk whole = *this;
  whole.files.merge(whole.deleted);
  return whole;
}

}  // namespace bayou::simulation
