#include <algorithm>
#include <map>

#include "base/text.h"
#include "commands/cluster/spread.h"
#include "commands/commands.h"
#include "commands/optimize/rearrangement.h"
#include "commands/optimize/rewrite_bins.h"
#include "commands/write/change_rows.h"
#include "delta/data_file.h"

namespace bayou::commands {
namespace {

constexpr int64_t kDefaultFileBytes = int64_t{1} << 30;
// Spark's tags for files that were clustered together, and by which columns.
constexpr std::string_view kCubeIdTag = "ZCUBE_ID";
constexpr std::string_view kCubeColumnsTag = "ZCUBE_ZORDER_BY";

int64_t FileBytes(const TableWrite& write) {
  if (const auto chosen = write.context().settings().Find(kOptimizeFileSize)) {
    return ParseByteSize(kOptimizeFileSize, *chosen);
  }
  const auto property = write.definition().Property("delta.targetFileSize");
  return property ? ParseByteSize("delta.targetFileSize", *property) : kDefaultFileBytes;
}

std::vector<ast::Name> ChooseDimensions(const ast::Optimize& statement,
                                        const delta::Definition& table) {
  const std::vector<ColumnPath>& clustering = table.clustering_columns();
  if (!clustering.empty() && !statement.zorder_by.empty()) {
    Fail("DELTA_CLUSTERING_WITH_ZORDER_BY", "A table with CLUSTER BY takes no ZORDER BY.");
  }
  if (statement.full && clustering.empty()) {
    Fail("DELTA_OPTIMIZE_FULL_NOT_SUPPORTED", "OPTIMIZE FULL is for tables with CLUSTER BY.");
  }
  return clustering.empty() ? statement.zorder_by : clustering;
}

FieldPath ResolveDimension(const ast::Name& name, const delta::Definition& table) {
  const auto path = sql::FindAssignmentTarget(name, {.schema = table.schema()});
  if (!path) {
    Fail("DELTA_ZORDERING_COLUMN_DOES_NOT_EXIST", "The table has no column {}.", SpellDotted(name));
  }
  if (table.IsPartitionColumn((*path)[0])) {
    Fail("DELTA_ZORDERING_ON_PARTITION_COLUMN",
         "{} is a partition column. Z-Ordering can only be performed on data columns.",
         SpellDotted(name));
  }

  ColumnPath physical;
  const Schema* fields = &table.physical_schema();
  for (const size_t position : *path) {
    physical.push_back((*fields)[position].name);
    fields = &(*fields)[position].type.fields();
  }
  if (!fields->empty() || std::ranges::count(table.indexed_columns(), physical) == 0) {
    Fail("DELTA_ZORDERING_ON_COLUMN_WITHOUT_STATS",
         "The table keeps no minimum and maximum for {}, so ordering by it would help no query.",
         SpellDotted(name));
  }
  return *path;
}

std::vector<Bin> GroupByPartition(const std::vector<delta::DataFile>& files) {
  std::map<delta::TextMap, Bin> partitions;
  for (const delta::DataFile& file : files) {
    delta::TextMap key = file.partition_values;
    std::ranges::sort(key);
    partitions[key].push_back(file);
  }
  std::vector<Bin> bins;
  for (auto& [key, bin] : partitions) {
    bins.push_back(std::move(bin));
  }
  return bins;
}

// A clustered table is kept up bit by bit: new files are clustered together with small older ones.
void KeepUnclustered(std::vector<delta::DataFile>& files, const std::string& columns,
                     int64_t file_bytes) {
  const auto is_clustered = [&](const delta::DataFile& file) {
    return std::ranges::count(file.tags, delta::TextMap::value_type(kCubeColumnsTag, columns)) > 0;
  };
  if (std::ranges::all_of(files, is_clustered)) files.clear();
  std::erase_if(
      files, [&](const auto& file) { return is_clustered(file) && file.size >= file_bytes / 2; });
}

}  // namespace

Rows Run(const ast::Optimize& statement, Context& context) {
  TableWrite write(context, context.RequireTable(statement.table));
  const bool is_clustered = !write.definition().clustering_columns().empty();
  std::vector<FieldPath> dimensions;
  std::vector<std::string> names;
  for (const ast::Name& name : ChooseDimensions(statement, write.definition())) {
    dimensions.push_back(ResolveDimension(name, write.definition()));
    names.push_back(SpellDotted(name));
  }
  const std::string columns = JsonList(names);
  const int64_t file_bytes = FileBytes(write);

  std::vector<delta::DataFile> files = StartRearranging(write, statement.where);
  const size_t considered = files.size();
  if (is_clustered && !statement.full) KeepUnclustered(files, columns, file_bytes);
  std::vector<Bin> bins;
  for (Bin& partition : GroupByPartition(files)) {
    std::ranges::move(
        dimensions.empty() ? PackBins(partition, file_bytes) : std::vector<Bin>(1, partition),
        std::back_inserter(bins));
  }

  auto spread = cluster::SpreadBins(bins, dimensions, file_bytes, write);
  std::vector<delta::DataFile> written =
      spread ? std::move(*spread)
             : RewriteBins(bins, dimensions, file_bytes, write.outputs(), context);
  const std::string cube = RandomUuid();
  for (size_t i = 0; is_clustered && i < written.size(); ++i) {
    written[i].clustering_provider = "liquid";
    written[i].tags = {{std::string(kCubeIdTag), cube}, {std::string(kCubeColumnsTag), columns}};
  }
  write.Add({.added = std::move(written)});
  for (Bin& bin : bins) {
    write.Add({.removed = std::move(bin)});
  }

  delta::TextMap parameters = PredicateParameter(statement.where);
  parameters.insert(parameters.end(), {{"zOrderBy", is_clustered ? "[]" : columns},
                                       {"clusterBy", is_clustered ? columns : "[]"},
                                       {"auto", "false"}});
  return CommitRearranging(
      write, "OPTIMIZE", std::move(parameters), considered,
      statement.zorder_by.empty() ? std::nullopt : std::optional(std::ssize(bins)));
}

}  // namespace bayou::commands
