#include "commands/write/partition_filter.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "delta/data_file.h"
#include "engine/spooled_source.h"
#include "sql/functions/cast.h"

namespace bayou::commands {
namespace {

// One row for each file: the table's columns, of which only the partition's are filled, and the
// file's position in files(). It can be scanned once.
class FileList final : public engine::Source {
 public:
  FileList(const OpenTable& table, Context& context)
      : table_(table), context_(context), schema_(table.definition().schema()) {
    schema_.push_back({"", TypeId::kLong});
  }

  const Schema& schema() const override { return schema_; }
  int64_t EstimateRows() const override { return table_.snapshot->Totals().count; }
  const std::vector<delta::DataFile>& files() const { return files_; }

  std::unique_ptr<engine::Scan> Open(std::vector<size_t> columns, const Predicate& predicate,
                                     Workers& workers) const override {
    files_ = table_.snapshot->Files(predicate, *context_.zone(), workers);
    log_->Add({predicate, files_});

    const delta::Definition& table = table_.definition();
    Batch rows(schema_);
    for (const delta::DataFile& file : files_) {
      const std::vector<Value> partition = delta::PartitionOf(table, file, *context_.zone());
      for (size_t i = 0; i < partition.size(); ++i) {
        rows.columns[table.partition_columns()[i]].Append(partition[i]);
      }
      rows.columns.back().Append(static_cast<int64_t>(rows.size++));
    }
    for (Column& column : rows.columns) {
      column.AppendNulls(rows.size - column.size);
    }
    rows_ = engine::MakeBatchSource(schema_, std::move(rows));
    return rows_->Open(std::move(columns), predicate, workers);
  }

 private:
  const OpenTable& table_;
  Context& context_;
  std::shared_ptr<ScanLog> log_ = context_.ScansOf(table_.place);
  Schema schema_;
  mutable std::vector<delta::DataFile> files_;
  mutable std::shared_ptr<const engine::Source> rows_;
};

}  // namespace

std::optional<std::vector<delta::DataFile>> FilesOfPartitions(const OpenTable& table,
                                                              const std::string& alias,
                                                              const ast::Expression* condition,
                                                              Context& context) {
  if (condition == nullptr) {
    std::vector<delta::DataFile> files = table.snapshot->Files();
    context.ScansOf(table.place)->Add({{}, files});
    return files;
  }

  const delta::Definition& definition = table.definition();
  const sql::ScopeRelation scope{alias.empty() ? table.place.name : ast::Name{alias},
                                 DescribeTableScan(context.DescribeScan(table.snapshot)).schema,
                                 "f", 1};
  const sql::AnalyzedExpression analyzed =
      context.analyzer().AnalyzeExpression(*condition, {&scope, 1}, sql::Subqueries::kAllowed);
  const auto is_partition = [&](const sql::Mention& it) {
    return definition.IsPartitionColumn(it.path[0]);
  };
  if (!analyzed.term.deterministic || !std::ranges::all_of(analyzed.mentions, is_partition)) {
    return std::nullopt;
  }

  const auto list = std::make_shared<FileList>(table, context);
  const Batch chosen =
      context.Fetch(Format("SELECT f.c{} FROM {} f WHERE {}", definition.schema().size(),
                           context.Scan(list), sql::Condition(analyzed.term).sql),
                    {list->schema().back()});
  std::vector<delta::DataFile> files;
  for (const int64_t position : chosen.columns[0].values.As<int64_t>()) {
    files.push_back(list->files()[position]);
  }
  return files;
}

}  // namespace bayou::commands
