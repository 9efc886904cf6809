#include "commands/inspect/table_health.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "commands/session/nested_rows.h"
#include "delta/data_file.h"
#include "delta/features.h"
#include "delta/garbage.h"
#include "delta/properties.h"
#include "delta/row_count.h"

namespace bayou::commands {
namespace {

using Files = std::vector<delta::DataFile>;

constexpr TypeId kString = TypeId::kString;
constexpr TypeId kLong = TypeId::kLong;
constexpr int64_t kKiB = 1 << 10;
constexpr int64_t kMiB = 1 << 20;

// Where the histogram's buckets start.
constexpr std::array<int64_t, 9> kBuckets = {0,         64 * kKiB, 256 * kKiB, kMiB,       4 * kMiB,
                                             16 * kMiB, 64 * kMiB, 256 * kMiB, 1024 * kMiB};

// Below these, maintenance costs more than it gains.
constexpr int64_t kSmallFile = 16 * kMiB;
constexpr int64_t kMinFilesToMerge = 8;
constexpr int64_t kMinDeadPercent = 10;
constexpr int64_t kManyPartitions = 100;

struct Census {
  int64_t bytes = 0;
  int64_t stored_rows = 0;
  int64_t dead_rows = 0;
  int64_t files_with_dead_rows = 0;
  int64_t unclustered_files = 0;
  int64_t partitions = 0;
  // Small files that share their partition with another.
  int64_t mergeable_files = 0;
};

Census TakeCensus(const Files& files, const delta::TableFolder& folder, Workers& workers) {
  std::atomic<int64_t> stored_rows = 0;
  workers.ForEach("reading", files.size(),
                  [&](size_t i) { stored_rows += StoredRowCount(folder, files[i]); });

  Census census{.bytes = delta::TotalSize(files), .stored_rows = stored_rows};
  std::map<delta::TextMap, int64_t> small_files;
  for (const delta::DataFile& file : files) {
    census.dead_rows += delta::DeletedRowCount(file);
    census.files_with_dead_rows += file.deletion_vector ? 1 : 0;
    census.unclustered_files += file.clustering_provider ? 0 : 1;
    delta::TextMap partition = file.partition_values;
    std::ranges::sort(partition);
    small_files[std::move(partition)] += file.size < kSmallFile ? 1 : 0;
  }
  census.partitions = std::ssize(small_files);
  for (const auto& [partition, count] : small_files) {
    if (count > 1) census.mergeable_files += count;
  }
  return census;
}

// From the first bucket that has a file to the last.
Rows Histogram(const Files& files) {
  std::array<delta::FileTotals, kBuckets.size()> totals;
  size_t first = kBuckets.size();
  size_t end = 0;
  for (const delta::DataFile& file : files) {
    const auto next = std::upper_bound(kBuckets.begin() + 1, kBuckets.end(), file.size);
    const size_t bucket = next - kBuckets.begin() - 1;
    totals[bucket].Add(1, file.size);
    first = std::min(first, bucket);
    end = std::max(end, bucket + 1);
  }
  Rows rows({{"from_bytes", kLong},
             {"below_bytes", kLong},
             {"num_files", kLong},
             {"size_in_bytes", kLong}});
  for (size_t i = first; i < end; ++i) {
    const Value below = i + 1 < kBuckets.size() ? Value(kBuckets[i + 1]) : Value();
    rows.Add({kBuckets[i], below, totals[i].count, totals[i].bytes});
  }
  return rows;
}

Rows ListColumns(const delta::Definition& table) {
  Rows rows(
      {{"name", kString}, {"type", kString}, {"nullable", TypeId::kBoolean}, {"layout", kString}});
  for (size_t i = 0; i < table.schema().size(); ++i) {
    const Field& column = table.schema()[i];
    const bool clusters = std::ranges::any_of(
        table.clustering_columns(), [&](const ColumnPath& path) { return path[0] == column.name; });
    const Value layout = table.IsPartitionColumn(i) ? Value("partition")
                         : clusters                 ? Value("cluster")
                                                    : Value();
    rows.Add({column.name, column.type.ToString(), int64_t{column.nullable}, layout});
  }
  return rows;
}

Rows ListProperties(const delta::Definition& table) {
  Rows rows({{"key", kString}, {"value", kString}});
  for (const auto& [key, value] : table.metadata().configuration) {
    rows.Add({key, value});
  }
  return rows;
}

Rows Advise(const OpenTable& table, const Census& census, Workers& workers) {
  Rows advice({{"statement", kString}, {"reason", kString}});
  const delta::Definition& definition = table.definition();
  try {
    definition.CheckWritable();
  } catch (const Error& refusal) {
    advice.Add({Value(), refusal.message()});
    return advice;
  }

  const std::string name = SpellDotted(table.place.name);
  if (census.mergeable_files >= kMinFilesToMerge) {
    advice.Add({"OPTIMIZE " + name, Format("{} files are under {} MiB, and could be merged.",
                                           census.mergeable_files, kSmallFile / kMiB)});
  } else if (!definition.clustering_columns().empty() && census.unclustered_files > 1) {
    advice.Add(
        {"OPTIMIZE " + name, Format("{} files are not yet clustered.", census.unclustered_files)});
  }
  const int64_t dead_percent = census.dead_rows * 100 / std::max<int64_t>(census.stored_rows, 1);
  if (dead_percent >= kMinDeadPercent) {
    advice.Add(
        {"REORG TABLE " + name + " APPLY (PURGE)",
         Format("{}% of the stored rows are dead, and scans still read them.", dead_percent)});
  }
  const delta::Garbage garbage = delta::FindGarbage(
      *table.table, delta::FileRetentionMillis(definition.metadata().configuration),
      delta::GarbageScope::kAll, workers);
  if (garbage.bytes > 0) {
    advice.Add({"VACUUM " + name, Format("{} files of {} bytes are past their retention.",
                                         garbage.paths.size(), garbage.bytes)});
  }
  if (census.partitions >= kManyPartitions && census.bytes / census.partitions < kMiB) {
    advice.Add({Value(), Format("The {} partitions hold under 1 MiB each on average. Fewer, or "
                                "CLUSTER BY in their place, would be faster.",
                                census.partitions)});
  }
  return advice;
}

}  // namespace

Rows DescribeHealth(const OpenTable& table, Context& context) {
  const delta::Definition& definition = table.definition();
  const Files files = table.snapshot->Files();
  const Census census = TakeCensus(files, table.snapshot->folder(), context.workers());
  const delta::FeatureSet features = delta::FeaturesOf(definition.protocol());

  Rows row({{"name", kString},
            {"location", kString},
            {"version", kLong},
            {"mode", kString},
            {"num_rows", kLong},
            {"num_dead_rows", kLong},
            {"num_files", kLong},
            {"num_files_with_dead_rows", kLong},
            {"size_in_bytes", kLong},
            {"num_partitions", kLong},
            {"min_reader_version", kLong},
            {"min_writer_version", kLong}});
  row.Add({table.place.ToString(), table.place.root, table.snapshot->version(),
           definition.writes_deletion_vectors() ? "merge-on-read" : "copy-on-write",
           census.stored_rows - census.dead_rows, census.dead_rows, std::ssize(files),
           census.files_with_dead_rows, census.bytes,
           definition.partition_columns().empty() ? Value() : census.partitions,
           int64_t{definition.protocol().min_reader_version},
           int64_t{definition.protocol().min_writer_version}});
  AddList("features", std::vector<std::string>(features.begin(), features.end()), row);
  AddList("properties", ListProperties(definition), row);
  AddList("columns", ListColumns(definition), row);
  AddList("file_sizes", Histogram(files), row);
  AddList("advice", Advise(table, census, context.workers()), row);
  return row;
}

}  // namespace bayou::commands
