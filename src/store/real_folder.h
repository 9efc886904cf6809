#pragma once

#include <algorithm>
#include <string>

#include "store/object_store.h"

namespace bayou::store {

// Whether `path` is a folder, and not a link to one. Ask before deleting what a listing of it
// shows, since a link in a table can lead anywhere.
inline bool IsRealFolder(ObjectStore& store, const std::string& path) {
  const size_t slash = path.rfind('/');
  const std::string name = path.substr(slash + 1);
  return std::ranges::any_of(
      store.List(path.substr(0, slash), name.substr(0, name.size() - 1)),
      [&](const ObjectInfo& entry) { return entry.name == name && entry.is_folder; });
}

}  // namespace bayou::store
