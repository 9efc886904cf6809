// Random tables, and the plainest possible answers about them.

#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "base/column.h"
#include "base/statistics.h"
#include "parquet/options.h"

namespace bayou::testing {

class Generator {
 public:
  explicit Generator(uint64_t seed) : engine_(seed) {}

  // From 0 to `count` - 1.
  size_t Below(size_t count) { return engine_() % count; }
  bool Percent(size_t chance) { return Below(100) < chance; }

  Schema RandomSchema() { return RandomFields(0); }
  Column RandomColumn(const Field& field, size_t rows);
  Batch RandomBatch(const Schema& schema, size_t rows);
  parquet::WriteOptions RandomOptions();
  // Ascending: none, one, a run, a scattered share, or all.
  std::vector<uint32_t> RandomRows(size_t count);

 private:
  struct Style {
    size_t null_percent;
    uint64_t distinct;
  };

  Schema RandomFields(int depth);
  DataType RandomType(int depth);
  void AppendRow(const Field& field, const Style& style, Column& column);

  std::mt19937_64 engine_;
};

struct WrittenFile {
  std::string bytes;
  FileStatistics statistics;
};

WrittenFile WriteFile(const Schema& schema, const Batch& rows,
                      const parquet::WriteOptions& options = {}, size_t row_group_size = 1 << 20);

Column ColumnOf(const DataType& type, const std::vector<Value>& values);
Batch BatchOf(std::vector<Column> columns);

void ExpectSameRows(const Batch& actual, const Batch& expected);
void ExpectExactStatistics(const FileStatistics& actual, const Schema& schema, const Batch& rows);

}  // namespace bayou::testing
