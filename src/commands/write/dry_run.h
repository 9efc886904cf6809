#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "commands/session/context.h"
#include "commands/write/changes.h"
#include "commands/write/task.h"

namespace bayou::commands {

// Takes the changes of a statement in place of its table: it counts them, and keeps a few.
// Thread-safe, except for the methods that take a Context.
class DryRun {
 public:
  // The statement has found its target, which is a table or a schema.
  void Begin(std::string target) { target_ = std::move(target); }
  // Ends the statement just before it changes its target, by throwing Planned. One that returns
  // instead would have been skipped.
  [[noreturn]] void Stop(std::string operation);

  void Insert(const Schema& schema, const Batch& rows);
  void Change(const FileChanges& file, std::span<const size_t> updated_columns,
              const WritePlan& plan);
  // All rows of `files`, which are some of those of `table`.
  void InsertFiles(const delta::SnapshotPtr& table, std::vector<delta::DataFile> files,
                   Context& context);
  void DeleteFiles(const delta::SnapshotPtr& table, std::vector<delta::DataFile> files,
                   Context& context);
  // The rows that come and go between two versions.
  void Replace(const delta::Snapshot& from, const delta::Snapshot& to, Context& context);

  // One row, as Result::is_dry_run describes it.
  Rows Report();

 private:
  // The changes of one kind.
  struct Tally {
    size_t room() const;
    // Keeps `count` of `rows` from `first`, unless it has samples of another schema.
    void Keep(std::string_view change_type, const Schema& schema, const Batch& rows, size_t first,
              size_t count);

    int64_t count = 0;
    size_t capacity = kSamples;
    Rows samples{{{"_change_type", TypeId::kString, false}}};
  };

  static constexpr size_t kSamples = 5;

  static void AddFiles(std::string_view change_type, const delta::SnapshotPtr& table,
                       std::vector<delta::DataFile> files, Context& context, Tally& tally);

  std::string target_;
  std::string operation_;
  std::mutex mutex_;
  Tally inserted_;
  Tally updated_{.capacity = 2 * kSamples};  // Each row before, and after.
  Tally deleted_;
};

// Takes files, and forgets them.
std::unique_ptr<store::Upload> BeginDiscardedUpload();

}  // namespace bayou::commands
