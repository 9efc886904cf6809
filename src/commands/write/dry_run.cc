#include "commands/write/dry_run.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/error.h"
#include "commands/inspect/table_diff.h"
#include "commands/session/nested_rows.h"
#include "commands/write/column_rules.h"
#include "commands/write/stored_file.h"
#include "commands/write/table_write.h"

namespace bayou::commands {
namespace {

class DiscardedFile final : public store::OutputFile {
 public:
  int64_t size() const override { return size_; }
  void Append(Bytes bytes) override { size_ += std::ssize(bytes); }
  void AppendFrom(const store::InputFile&, int64_t, int64_t length) override { size_ += length; }
  void Close() override {}

 private:
  int64_t size_ = 0;
};

class DiscardedUpload final : public store::Upload {
 public:
  std::unique_ptr<store::OutputFile> Create(const std::string&) override {
    return std::make_unique<DiscardedFile>();
  }
  void Sync() override {}
  void Keep() override {}
};

// The first `count` members of `set`, or all if it has fewer.
std::vector<int64_t> FirstRows(const delta::RowSet& set, size_t count, const StoredFile& file) {
  std::vector<int64_t> rows;
  for (const parquet::RowRange group : file.reader().row_groups()) {
    if (rows.size() >= count) break;
    std::ranges::copy(RowsWithin(set, group), std::back_inserter(rows));
  }
  rows.resize(std::min(rows.size(), count));
  return rows;
}

}  // namespace

size_t DryRun::Tally::room() const { return capacity - samples.batch.size; }

void DryRun::Tally::Keep(std::string_view change_type, const Schema& schema, const Batch& rows,
                         size_t first, size_t count) {
  Schema columns = {samples.schema[0]};
  for (const Field& field : schema) {
    columns.push_back({field.name, field.type});
  }
  if (samples.batch.size == 0) samples = Rows(columns);
  if (DataType::Struct(columns) != DataType::Struct(samples.schema)) return;

  count = std::min(count, room());
  for (size_t i = 0; i < count; ++i) {
    samples.batch.columns[0].Append(std::string(change_type));
  }
  for (size_t i = 0; i < schema.size(); ++i) {
    samples.batch.columns[i + 1].AppendRange(rows.columns[i], first, count);
  }
  samples.batch.size += count;
}

void DryRun::Stop(std::string operation) {
  operation_ = std::move(operation);
  throw Planned();
}

void DryRun::Insert(const Schema& schema, const Batch& rows) {
  const std::lock_guard lock(mutex_);
  inserted_.count += static_cast<int64_t>(rows.size);
  if (inserted_.room() > 0) inserted_.Keep("insert", schema, rows, 0, rows.size);
}

void DryRun::Change(const FileChanges& file, std::span<const size_t> updated_columns,
                    const WritePlan& plan) {
  const std::lock_guard lock(mutex_);
  deleted_.count += file.deleted().size();
  updated_.count += file.updated().size();
  const bool samples_deletes = deleted_.room() > 0 && !file.deleted().empty();
  const bool samples_updates = updated_.room() > 0 && !file.updated().empty();
  if (!samples_deletes && !samples_updates) return;

  const Schema& schema = plan.table->schema();
  const StoredFile stored(plan, file.file());
  if (samples_deletes) {
    const Batch rows = stored.ReadRows(FirstRows(file.deleted(), deleted_.room(), stored));
    deleted_.Keep("delete", schema, rows, 0, rows.size);
  }
  if (!samples_updates) return;

  const std::vector<int64_t> rows = FirstRows(file.updated(), updated_.room() / 2, stored);
  const Batch before = stored.ReadRows(rows);
  Updates updates = file.LoadUpdates({rows.front(), rows.back() + 1 - rows.front()});
  Batch after = before;
  for (size_t i = 0; i < updated_columns.size(); ++i) {
    after.columns[updated_columns[i]] = std::move(updates.values.columns[i]);
  }
  for (size_t row = 0; row < rows.size(); ++row) {
    updated_.Keep("update_preimage", schema, before, row, 1);
    updated_.Keep("update_postimage", schema, after, row, 1);
  }
}

void DryRun::AddFiles(std::string_view change_type, const delta::SnapshotPtr& table,
                      std::vector<delta::DataFile> files, Context& context, Tally& tally) {
  if (files.empty()) return;
  tally.count += CountLiveRows(table->folder(), files);
  const Schema& schema = table->definition().schema();
  TableScan scan = context.DescribeScan(table);
  scan.files = std::move(files);
  const Batch rows = context.Fetch(
      Format("SELECT {} FROM {} LIMIT {}", ListColumns(schema.size()),
             context.Scan(engine::MakeFileSource(DescribeTableScan(scan))), tally.room()),
      schema);
  tally.Keep(change_type, schema, rows, 0, rows.size);
}

void DryRun::InsertFiles(const delta::SnapshotPtr& table, std::vector<delta::DataFile> files,
                         Context& context) {
  AddFiles("insert", table, std::move(files), context, inserted_);
}

void DryRun::DeleteFiles(const delta::SnapshotPtr& table, std::vector<delta::DataFile> files,
                         Context& context) {
  AddFiles("delete", table, std::move(files), context, deleted_);
}

void DryRun::Replace(const delta::Snapshot& from, const delta::Snapshot& to, Context& context) {
  const sql::Source diff = DiffVersions(from, to, {}, context);
  const std::string changes =
      context.Scan(context.Materialize("SELECT * FROM " + diff.from, diff.schema));
  const Schema schema(diff.schema.begin() + 1, diff.schema.end());
  for (const auto& [change_type, tally] :
       {std::pair("insert", &inserted_), {"delete", &deleted_}}) {
    const std::string chosen = Format("FROM {} WHERE c0 = '{}'", changes, change_type);
    const Batch count = context.Fetch("SELECT count(*) " + chosen, {{"", TypeId::kLong}});
    tally->count += std::get<int64_t>(count.columns[0].ValueAt(0));
    const Batch rows = context.Fetch(
        Format("SELECT {} {} LIMIT {}", ListColumns(schema.size(), 1), chosen, kSamples), schema);
    tally->Keep(change_type, schema, rows, 0, rows.size);
  }
}

Rows DryRun::Report() {
  const bool skipped = operation_.empty();
  Rows report({{"target", TypeId::kString, false},
               {"operation", TypeId::kString},
               {"skipped", TypeId::kBoolean, false},
               {"num_inserted_rows", TypeId::kLong, false},
               {"num_updated_rows", TypeId::kLong, false},
               {"num_deleted_rows", TypeId::kLong, false}});
  report.Add({target_, skipped ? Value() : operation_, int64_t{skipped}, inserted_.count,
              updated_.count, deleted_.count});
  AddList("inserted_samples", std::move(inserted_.samples), report);
  AddList("updated_samples", std::move(updated_.samples), report);
  AddList("deleted_samples", std::move(deleted_.samples), report);
  return report;
}

std::unique_ptr<store::Upload> BeginDiscardedUpload() {
  return std::make_unique<DiscardedUpload>();
}

}  // namespace bayou::commands
