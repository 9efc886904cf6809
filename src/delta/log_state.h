#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "delta/actions.h"
#include "delta/definition.h"
#include "delta/file_set.h"
#include "delta/table_folder.h"

namespace bayou::delta {

// Tells a commit from the one of the same version in a table that was dropped and made again.
// Commits start with a time, or with a random name, so their first bytes are enough.
struct CommitMark {
  static CommitMark Of(std::string_view commit);
  static CommitMark Of(const store::InputFile& commit);
  // Nothing if the commit is not in the log.
  static std::optional<CommitMark> Read(const TableFolder& folder, int64_t version);

  bool operator==(const CommitMark&) const = default;

  int64_t size = 0;
  size_t hash = 0;
};

// What replaying the log up to one version yields. Cheap to copy.
struct LogState {
  // Applies all but the file actions.
  void ApplyToTable(const Actions& actions);
  // Moves on to the next version, whose commit has `text` and holds `actions`.
  void ApplyCommit(const Actions& actions, std::string_view text);

  // The configuration of a domain, or empty.
  std::string_view Domain(const std::string& name) const;

  int64_t version = -1;
  std::shared_ptr<const Protocol> protocol;
  std::shared_ptr<const Metadata> metadata;
  std::map<std::string, AppTransaction, std::less<>> transactions;
  std::map<std::string, std::string, std::less<>> domains;
  FileSet files;

  // Of the commit of `version`, which a log that starts with a checkpoint may lack.
  std::optional<CommitMark> mark;
  std::optional<int64_t> in_commit_timestamp;

  // LogListing::has_queue, when the log was last listed.
  bool had_queue = false;
};

}  // namespace bayou::delta
