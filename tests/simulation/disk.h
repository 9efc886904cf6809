#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "store/object_store.h"

namespace bayou::simulation {

// Files in memory, which know whether they would survive a power cut. A copy is cheap.
struct Disk {
  struct File {
    std::shared_ptr<const std::string> content;
    int64_t modified_millis = 0;
    bool is_synced = false;
    int64_t author = 0;  // The id of a statement.
  };

  void Write(const std::string& path, std::string content, bool is_synced, int64_t author);
  // Whether it created the file.
  bool WriteIfAbsent(const std::string& path, std::string content, int64_t author);
  void Delete(const std::string& path);
  std::vector<store::ObjectInfo> List(const std::string& folder, std::string_view after) const;

  // Of the files that were not synced, some vanish and the others lose their second half.
  void CutPower();
  // As if nothing had ever been deleted, so that old versions can be read.
  Disk WithDeletedFiles() const;

  std::map<std::string, File> files;
  std::map<std::string, File> deleted;
  int64_t latest_version = -1;
};

}  // namespace bayou::simulation
