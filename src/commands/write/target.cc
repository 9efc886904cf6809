#include "commands/write/target.h"

#include <utility>

namespace bayou::commands {

Target::Target(TableWrite& write, const std::string& alias)
    : write_(write),
      qualifier_(alias.empty() ? write.table().place.name : ast::Name{alias}),
      schema_(DescribeTableScan(Describe()).schema) {
  // As in Spark, expressions cannot name the columns that this very statement adds.
  const size_t old_columns = write.table().definition().schema().size();
  for (size_t i = old_columns; i < write.definition().schema().size(); ++i) {
    schema_[i].name.clear();
  }
}

TableScan Target::Describe() {
  Context& context = write_.context();
  return {context.warehouse().store(), write_.table().snapshot, write_.ShareDefinition(),
          context.zone(), context.ScansOf(write_.table().place)};
}

sql::ScopeRelation Target::Scope(const std::string& sql_alias) const {
  return {.qualifier = qualifier_, .schema = schema_, .alias = sql_alias, .hidden_columns = 1};
}

std::shared_ptr<const engine::Source> Target::Open(Predicate predicate) {
  TableScan scan = Describe();
  scan.number_file = [this](const delta::DataFile& file) { return Number(file); };
  engine::FileSet files = DescribeTableScan(std::move(scan));
  files.predicate = std::move(predicate);
  if (write_.context().explains()) {
    files.select = [select = files.select](const Predicate& wanted,
                                           Workers& workers) -> std::vector<engine::ScanFile> {
      select(wanted, workers);
      throw Planned();
    };
  }
  opened_ = engine::MakeFileSource(std::move(files));
  return opened_;
}

std::string Target::Scan(Predicate predicate) {
  return write_.context().Scan(Open(std::move(predicate)));
}

int64_t Target::Number(const delta::DataFile& file) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = numbers_.try_emplace(file.path, std::ssize(files_));
  if (is_new) files_.emplace_back(file);
  return entry->second;
}

FileChanges& Target::ChangesOf(int64_t file) {
  const std::lock_guard lock(mutex_);
  return files_.at(file);
}

size_t Target::file_count() {
  const std::lock_guard lock(mutex_);
  return files_.size();
}

}  // namespace bayou::commands
