// Which files a COPY INTO loads.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/files/listing.h"
#include "commands/state/state.h"
#include "sql/syntax/statement.h"

namespace bayou::commands {

// The files that the statement names, but for empty ones, which may be yet to be written, and those
// below `ignored`.
std::vector<ListedFile> ListCopiedFiles(const ast::CopyInto& statement,
                                        const std::optional<std::string>& ignored,
                                        store::ObjectStore& store);

// The files that a table has been given, by their paths.
class LoadedFiles {
 public:
  explicit LoadedFiles(TableWrite& write);

  // Removes the loaded ones from `files`. Returns the paths of those whose size or time is no
  // longer what it was.
  std::vector<std::string> Remove(std::vector<ListedFile>& files);
  // As State::Save, with which it ends.
  void Add(std::span<const ListedFile> files);

 private:
  // One name for all ways to reach a file.
  std::string KeyOf(const std::string& path);

  state::State state_;
  std::map<std::string, std::string> real_folders_;
};

}  // namespace bayou::commands
