#include "commands/optimize/rearrangement.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "commands/write/partition_filter.h"

namespace bayou::commands {
namespace {

// Builds one row of a struct.
class StructBuilder {
 public:
  StructBuilder& Add(std::string name, Column value) {
    fields_.push_back({std::move(name), value.type});
    values_.push_back(std::move(value));
    return *this;
  }
  StructBuilder& Add(std::string name, const Value& number) {
    return Add(std::move(name), Column::Repeat(TypeId::kLong, number, 1));
  }

  Column Finish() {
    Column row(DataType::Struct(std::move(fields_)));
    row.children = std::move(values_);
    row.size = 1;
    return row;
  }

 private:
  Schema fields_;
  std::vector<Column> values_;
};

Column DescribeSizes(const std::vector<delta::DataFile>& files, int64_t bytes) {
  const auto [least, greatest] = std::ranges::minmax_element(files, {}, &delta::DataFile::size);
  const double mean =
      files.empty() ? 0 : static_cast<double>(bytes) / static_cast<double>(files.size());
  return StructBuilder()
      .Add("min", files.empty() ? Value() : least->size)
      .Add("max", files.empty() ? Value() : greatest->size)
      .Add("avg", Column::Repeat(TypeId::kDouble, mean, 1))
      .Add("totalFiles", std::ssize(files))
      .Add("totalSize", bytes)
      .Finish();
}

}  // namespace

std::vector<delta::DataFile> StartRearranging(TableWrite& write,
                                              const std::optional<ast::WrittenExpression>& where) {
  Context& context = write.context();
  auto files = FilesOfPartitions(write.table(), "", where ? where->tree.get() : nullptr, context);
  if (!files) {
    Fail("DELTA_NON_PARTITION_COLUMN_REFERENCE",
         "The condition {} may mention only partition columns.", where->text);
  }
  context.ScansOf(write.table().place)->Take();
  write.transaction().OnlyRearrangeRows();
  write.Start(false);
  return std::move(*files);
}

Rows CommitRearranging(TableWrite& write, std::string operation, delta::TextMap parameters,
                       size_t considered_files) {
  const FileCounts counts = write.CountFiles();
  const TaskResult& files = write.FinishFiles();
  std::set<delta::TextMap> partitions;
  for (const delta::DataFile& file : files.removed) {
    partitions.insert(file.partition_values);
  }
  Column metrics =
      StructBuilder()
          .Add("numFilesAdded", counts.added_files)
          .Add("numFilesRemoved", counts.removed_files)
          .Add("filesAdded", DescribeSizes(files.added, counts.added_bytes))
          .Add("filesRemoved", DescribeSizes(files.removed, counts.removed_bytes))
          .Add("partitionsOptimized", std::ssize(partitions))
          .Add("totalConsideredFiles", static_cast<int64_t>(considered_files))
          .Add("totalFilesSkipped", static_cast<int64_t>(considered_files) - counts.removed_files)
          .Finish();

  write.Commit(std::move(operation), std::move(parameters),
               {{"numAddedFiles", counts.added_files},
                {"numAddedBytes", counts.added_bytes},
                {"numRemovedFiles", counts.removed_files},
                {"numRemovedBytes", counts.removed_bytes},
                {"numDeletionVectorsRemoved", counts.removed_vectors}},
               0);

  Rows rows({{"path", TypeId::kString}, {"metrics", metrics.type}});
  rows.Add({"file:" + write.table().place.root});
  rows.batch.columns[1] = std::move(metrics);
  return rows;
}

}  // namespace bayou::commands
