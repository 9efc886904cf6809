#include <algorithm>
#include <cmath>
#include <optional>
#include <type_traits>
#include <unordered_set>
#include <utility>

#include "base/error.h"
#include "delta/check.h"
#include "delta/data_file.h"
#include "delta/deletion_vector.h"
#include "delta/json.h"
#include "delta/open_data_file.h"
#include "delta/schema_walk.h"
#include "delta/statistics_reader.h"
#include "delta/value_text.h"
#include "parquet/file_reader.h"

namespace bayou::delta {
namespace {

constexpr int64_t kRowsAtOnce = 1 << 16;

// What the live rows of one file hold in one primitive field. NaN is left out of the bounds, since
// writers disagree about it.
struct Leaf {
  void Add(const Column& column) {
    const size_t nulls = column.CountNulls();
    null_count += static_cast<int64_t>(nulls);
    if (nulls == column.size) return;
    has_value = true;

    if (column.type == TypeId::kFloat) return AddNumbers<float>(column);
    if (column.type == TypeId::kDouble) return AddNumbers<double>(column);
    switch (ValueWidth(column.type)) {
      case sizeof(int8_t):
        return AddNumbers<int8_t>(column);
      case sizeof(int16_t):
        return AddNumbers<int16_t>(column);
      case sizeof(int32_t):
        return AddNumbers<int32_t>(column);
      case sizeof(int64_t):
        return AddNumbers<int64_t>(column);
      case sizeof(Int128):
        return AddNumbers<Int128>(column);
      default:
        return AddBounds(column, [&](size_t row) { return column.StringAt(row); });
    }
  }

  template <typename Number>
  void AddNumbers(const Column& column) {
    AddBounds(column, [numbers = column.values.As<Number>()](size_t row) { return numbers[row]; });
  }

  template <typename ValueOf>
  void AddBounds(const Column& column, const ValueOf& value_of) {
    std::optional<size_t> least;
    std::optional<size_t> greatest;
    for (size_t row = 0; row < column.size; ++row) {
      if (column.IsNull(row)) continue;
      const auto value = value_of(row);
      if constexpr (std::is_floating_point_v<decltype(value)>) {
        if (std::isnan(value)) continue;
      }
      if (!least || value < value_of(*least)) least = row;
      if (!greatest || value > value_of(*greatest)) greatest = row;
    }
    if (!least || !greatest) return;
    if (IsNull(min) || Compare(column.ValueAt(*least), min) < 0) min = column.ValueAt(*least);
    if (Compare(column.ValueAt(*greatest), max) > 0) max = column.ValueAt(*greatest);
  }

  std::vector<size_t> positions;  // In the table's schema.
  int64_t null_count = 0;
  bool has_value = false;
  Value min;
  Value max;
};

void FindLeaves(const Field& field, std::vector<size_t> positions, std::vector<Leaf>& leaves) {
  if (!field.type.is_nested()) leaves.push_back({positions});
  if (field.type.id() != TypeId::kStruct) return;
  positions.push_back(0);
  for (const Field& member : field.type.fields()) {
    FindLeaves(member, positions, leaves);
    ++positions.back();
  }
}

// `rows` without those that are `deleted`. They start at row `first` of their file.
Batch LiveRows(Batch rows, int64_t first, const RowSet& deleted) {
  if (deleted.empty()) return rows;
  std::vector<uint32_t> positions;
  for (uint32_t row = 0; row < rows.size; ++row) {
    if (!deleted.Contains(first + row)) positions.push_back(row);
  }
  Batch live = rows.EmptyCopy();
  live.AppendRows(rows, positions);
  return live;
}

// Compares the statistics of one file with its rows.
class StatisticsCheck {
 public:
  StatisticsCheck(const Definition& table, const DataFile& file, const std::string& path)
      : table_(table), file_(file), path_(path), stats_(parser_.TryParse(file.stats)) {
    if (stats_ == nullptr && !file.stats.empty()) {
      Fail("DELTA_STATISTICS_MISMATCH", "The statistics of {} are not JSON.", path);
    }
  }

  void Run(const parquet::FileReader& reader, const RowSet& deleted, Workers& workers) const {
    if (const auto stated = RowCount(file_); stated && *stated != reader.row_count()) {
      Fail("DELTA_STATISTICS_MISMATCH", "{} has {} rows, but the log says {}.", path_,
           reader.row_count(), *stated);
    }
    workers.ForEach(table_.schema().size(), [&](size_t column) {
      if (table_.IsPartitionColumn(column)) return;
      for (const Leaf& leaf : Measure(reader, deleted, column)) {
        if (stats_ != nullptr) CompareLeaf(leaf);
      }
    });
  }

 private:
  std::vector<Leaf> Measure(const parquet::FileReader& reader, const RowSet& deleted,
                            size_t position) const {
    const Field& field = table_.physical_schema()[position];
    std::vector<Leaf> leaves;
    FindLeaves(field, {position}, leaves);

    for (size_t group = 0; group < reader.row_groups().size(); ++group) {
      const parquet::RowRange rows = reader.row_groups()[group];
      for (int64_t done = 0; done < rows.count; done += kRowsAtOnce) {
        const int64_t first = rows.first + done;
        const int64_t count = std::min(kRowsAtOnce, rows.count - done);
        const Batch batch = LiveRows(reader.Read({field}, {first, count}), first, deleted);
        for (Leaf& leaf : leaves) {
          const Column* column = &batch.columns[0];
          for (const size_t member : std::span(leaf.positions).subspan(1)) {
            column = &column->children[member];
          }
          leaf.Add(*column);
        }
      }
    }
    return leaves;
  }

  const Json& Stated(std::string_view statistic, const ColumnPath& path) const {
    const Json* value = &(*stats_)[statistic];
    for (const std::string& name : path) {
      value = &(*value)[name];
    }
    return *value;
  }

  void CompareLeaf(const Leaf& leaf) const {
    const Field& field = FieldAt(table_.schema(), leaf.positions);
    const ColumnPath physical = NamesAt(table_.physical_schema(), leaf.positions);
    const auto expect = [&](bool is_right, std::string_view statistic) {
      if (is_right) return;
      Fail("DELTA_STATISTICS_MISMATCH", "The log has a wrong {} for {} in {}.", statistic,
           SpellPath(NamesAt(table_.schema(), leaf.positions)), path_);
    };

    // First, all that skipping relies on.
    StatisticsReader reader;
    const size_t watched = reader.Watch(physical, field);
    reader.Read(file_.stats);
    const ColumnRange range = reader.RangeOf(watched);
    expect(range.may_be_null || leaf.null_count == 0, "nullCount");
    expect(range.may_have_value || !leaf.has_value, "nullCount");
    const bool has_bounds = !IsNull(leaf.min);
    expect(!has_bounds || !range.min || Compare(*range.min, leaf.min) <= 0, "minimum");
    expect(!has_bounds || !range.max || Compare(*range.max, leaf.max) >= 0, "maximum");
    if (has_bounds && field.type.is_floating()) {
      const auto max = ParseValue(Stated("maxValues", physical).text(), field.type, TimeZone());
      expect(!max || Compare(*max, leaf.max) >= 0, "maximum");
    }

    // Spark answers COUNT, MIN and MAX from tight statistics, so those must be exact.
    if (file_.deletion_vector || (*stats_)["tightBounds"].IfBoolean() == false) return;
    const std::optional<int64_t> null_count = Stated("nullCount", physical).IfInteger();
    expect(!null_count || *null_count == leaf.null_count, "nullCount");
    if (has_bounds && (field.type.is_integral() || field.type.id() == TypeId::kDate)) {
      expect(range.min.value_or(leaf.min) == leaf.min, "minimum");
      expect(range.max.value_or(leaf.max) == leaf.max, "maximum");
    }
  }

  const Definition& table_;
  const DataFile& file_;
  const std::string& path_;
  JsonParser parser_;
  const Json* stats_;  // Null if the file has none.
};

void CheckPresence(const TableFolder& folder, const DataFile& file, const std::string& path) {
  const std::optional<store::ObjectInfo> found = folder.store().Stat(path);
  if (!found) Fail("FAILED_READ_FILE.FILE_NOT_EXIST", "{} is missing.", path);
  if (found->size != file.size) {
    Fail("DELTA_FILE_SIZE_MISMATCH", "{} has {} bytes, but the log says {}.", path, found->size,
         file.size);
  }
}

void CheckFile(const Snapshot& snapshot, const DataFile& file, CheckDepth depth,
               const TimeZone& zone, Workers& workers) {
  const TableFolder& folder = snapshot.folder();
  const Definition& table = snapshot.definition();
  const std::string path = folder.Resolve(file.path);
  CheckPresence(folder, file, path);
  PartitionOf(table, file, zone);
  const RowSet deleted = ReadDeletedRows(folder, file);
  if (deleted.empty() && depth == CheckDepth::kFiles) return;

  const parquet::FileReader reader = OpenDataFile(folder, table, file);
  if (!deleted.empty() && deleted.Last() >= reader.row_count()) {
    Fail("DELTA_DELETION_VECTOR_INVALID", "{} has {} rows, but its deletion vector lists row {}.",
         path, reader.row_count(), deleted.Last());
  }
  if (depth == CheckDepth::kStatistics) {
    StatisticsCheck(table, file, path).Run(reader, deleted, workers);
  }
}

}  // namespace

std::vector<Problem> CheckFiles(const Snapshot& snapshot, CheckDepth depth, const TimeZone& zone,
                                Workers& workers) {
  const std::vector<DataFile> files = snapshot.Files();
  std::vector<Problem> problems;
  std::unordered_set<std::string> seen;
  for (const DataFile& file : files) {
    Problem& problem = problems.emplace_back(Problem{snapshot.folder().Locate(file.path)});
    if (seen.insert(problem.path).second) continue;
    problem.error_class = "DELTA_DUPLICATE_FILE";
    problem.message = problem.path + " is in the table twice, and so are its rows.";
  }

  workers.ForEach(files.size(), [&](size_t i) {
    try {
      CheckFile(snapshot, files[i], depth, zone, workers);
    } catch (const Error& error) {
      workers.CheckCancelled();
      problems[i].error_class = error.error_class();
      problems[i].message = error.message();
    }
  });
  std::erase_if(problems, [](const Problem& problem) { return problem.error_class.empty(); });
  return problems;
}

}  // namespace bayou::delta
