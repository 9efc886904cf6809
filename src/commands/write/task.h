// What the tasks of one write share, and what each reports. Tasks never touch the log.

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/time_zone.h"
#include "commands/write/file_format.h"
#include "delta/definition.h"
#include "delta/table_folder.h"

namespace bayou::commands {

struct WritePlan {
  delta::TableFolder folder;
  std::shared_ptr<const delta::Definition> table;
  std::shared_ptr<const TimeZone> zone;
  FileFormat format;
  // Whether every change also goes to a change file. Inserts and whole files need none, as long as
  // nothing else in their commit has one.
  bool writes_change_files = false;
};

// Results combine in any order.
struct TaskResult {
  void Add(TaskResult other);

  std::vector<delta::DataFile> added;
  std::vector<delta::DataFile> removed;
  std::vector<delta::DataFile> change_files;

  // Unchanged rows of rewritten files.
  int64_t copied_rows = 0;
  // Files whose rows were selected, though no value changed.
  int64_t kept_files = 0;
  int64_t copied_chunks = 0;
  int64_t patched_chunks = 0;
  int64_t encoded_chunks = 0;
};

}  // namespace bayou::commands
