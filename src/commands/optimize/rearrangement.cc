#include "commands/optimize/rearrangement.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "commands/inspect/describe.h"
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

// Spark has more fields, which tell of the cubes that it merged.
Column DescribeZOrder(std::optional<int64_t> cubes) {
  const Column row = StructBuilder()
                         .Add("strategyName", Column::Repeat(TypeId::kString, "all", 1))
                         .Add("numOutputCubes", cubes.value_or(0))
                         .Finish();
  return cubes ? row : Column::Repeat(row.type, {}, 1);
}

// A column in `expression` that does not partition the table.
std::optional<std::string> OtherColumn(const ast::Expression& expression,
                                       const delta::Definition& table) {
  if (const auto* reference = std::get_if<ast::Reference>(&expression.node)) {
    const std::optional<size_t> column = FindField(table.schema(), reference->name[0]);
    if (column && !table.IsPartitionColumn(*column)) return reference->name[0];
  }
  std::optional<std::string> found;
  ast::ForEachChild(expression, [&](const ast::Expression& child) {
    if (!found) found = OtherColumn(child, table);
  });
  return found;
}

}  // namespace

std::vector<delta::DataFile> StartRearranging(TableWrite& write,
                                              const std::optional<ast::WrittenExpression>& where) {
  Context& context = write.context();
  auto files = FilesOfPartitions(write.table(), "", where ? where->tree.get() : nullptr, context);
  if (!files) {
    // Scripts look for these words of Spark's.
    Fail("DELTA_NON_PARTITION_COLUMN_REFERENCE",
         "Predicate references non-partition column '{}'. Only the partition columns may be "
         "referenced: [{}]",
         OtherColumn(*where->tree, write.definition()).value_or(where->text),
         Join(write.definition().metadata().partition_columns, ", "));
  }
  context.ScansOf(write.table().place)->Take();
  write.transaction().OnlyRearrangeRows();
  write.Start(false);
  return std::move(*files);
}

Rows CommitRearranging(TableWrite& write, std::string operation, delta::TextMap parameters,
                       size_t considered_files, std::optional<int64_t> cubes) {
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
          .Add("zOrderStats", DescribeZOrder(cubes))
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
  rows.Add({SpellLocation(write.table().place.root)});
  rows.batch.columns[1] = std::move(metrics);
  return rows;
}

}  // namespace bayou::commands
