// Values that are passed around by their place, and copied a column at a time.

#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "base/column.h"
#include "store/spool.h"

namespace bayou::commands::cdc {

// One value of a column that lives elsewhere; or NULL.
struct Cell {
  bool is_null() const { return column == nullptr || column->IsNull(row); }
  // Whether it is NULL, or a struct with a NULL at any depth.
  bool HoldsNull() const;

  const Column* column = nullptr;
  uint32_t row = 0;
};

// Spark's order, for primitive values and structs of them.
std::weak_ordering Order(Cell left, Cell right);

// Builds rows, and spools them. A column takes either cells or values, and never both.
class RowGatherer {
 public:
  RowGatherer(const Schema& schema, store::Spool& spool);

  // The cell's column must live until Finish.
  void Add(size_t column, Cell cell) { cells_[column].push_back(cell); }
  void Add(size_t column, const Value& value) { rows_.columns[column].Append(value); }
  void EndRow();

  std::vector<store::SpooledBatch> Finish();

 private:
  void Flush();

  store::Spool& spool_;
  Batch rows_;
  std::vector<std::vector<Cell>> cells_;
  std::vector<store::SpooledBatch> batches_;
};

}  // namespace bayou::commands::cdc
