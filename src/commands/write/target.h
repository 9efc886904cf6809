#pragma once

#include <deque>
#include <mutex>
#include <string>
#include <unordered_map>

#include "commands/write/changes.h"
#include "commands/write/table_write.h"

namespace bayou::commands {

// Leads from the number that a scan gives a row's file to that file's changes. Thread-safe.
class ChangedFiles {
 public:
  virtual ~ChangedFiles() = default;

  virtual FileChanges& ChangesOf(int64_t file) = 0;
  virtual size_t file_count() = 0;
};

// The table that a statement changes, as its queries read it: with a number for each row's file,
// which leads to that file's changes. It must outlive those queries.
class Target final : public ChangedFiles {
 public:
  // `alias` may be empty. The write's definition must be final.
  Target(TableWrite& write, const std::string& alias);

  // For analysing expressions over a scan that is called `sql_alias`.
  sql::ScopeRelation Scope(const std::string& sql_alias) const;
  // How many columns a scan has, hidden ones included.
  size_t scan_width() const { return schema_.size() + HiddenColumn::kRow; }

  // The rows that may meet `predicate`.
  std::shared_ptr<const engine::Source> Open(Predicate predicate);
  // The same, as a FROM item.
  std::string Scan(Predicate predicate = {});
  // What was opened last.
  const std::shared_ptr<const engine::Source>& opened() const { return opened_; }

  FileChanges& ChangesOf(int64_t file) override;
  size_t file_count() override;
  std::deque<FileChanges>& files() { return files_; }

 private:
  TableScan Describe();
  int64_t Number(const delta::DataFile& file);

  TableWrite& write_;
  ast::Name qualifier_;
  Schema schema_;  // With `_metadata`.
  std::shared_ptr<const engine::Source> opened_;
  std::mutex mutex_;
  std::unordered_map<std::string, int64_t> numbers_;
  std::deque<FileChanges> files_;
};

}  // namespace bayou::commands
