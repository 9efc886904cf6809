#include "commands/cdc/cell.h"

#include <algorithm>
#include <span>
#include <utility>

namespace bayou::commands::cdc {
namespace {

constexpr size_t kBatchRows = 8192;

void AppendCells(std::span<const Cell> cells, Column& column) {
  std::vector<uint32_t> rows;
  for (size_t first = 0; first < cells.size(); first += rows.size()) {
    const Column* source = cells[first].column;
    rows.clear();
    for (size_t i = first; i < cells.size() && cells[i].column == source; ++i) {
      rows.push_back(cells[i].row);
    }
    if (source == nullptr) {
      column.AppendNulls(rows.size());
    } else {
      column.AppendRows(*source, rows);
    }
  }
}

}  // namespace

bool Cell::HoldsNull() const {
  if (is_null()) return true;
  return column->type.id() == TypeId::kStruct &&
         std::ranges::any_of(column->children,
                             [&](const Column& field) { return Cell{&field, row}.HoldsNull(); });
}

std::weak_ordering Order(Cell left, Cell right) {
  if (left.is_null() || right.is_null()) return right.is_null() <=> left.is_null();
  if (left.column->type.id() != TypeId::kStruct) {
    if (HasOffsets(left.column->type)) {
      return left.column->StringAt(left.row) <=> right.column->StringAt(right.row);
    }
    return Compare(left.column->ValueAt(left.row), right.column->ValueAt(right.row));
  }
  for (size_t i = 0; i < left.column->children.size(); ++i) {
    const std::weak_ordering order =
        Order({&left.column->children[i], left.row}, {&right.column->children[i], right.row});
    if (order != 0) return order;
  }
  return std::weak_ordering::equivalent;
}

RowGatherer::RowGatherer(const Schema& schema, store::Spool& spool)
    : spool_(spool), rows_(schema), cells_(schema.size()) {}

void RowGatherer::EndRow() {
  if (++rows_.size == kBatchRows) Flush();
}

std::vector<store::SpooledBatch> RowGatherer::Finish() {
  if (rows_.size > 0) Flush();
  return std::move(batches_);
}

void RowGatherer::Flush() {
  for (size_t i = 0; i < cells_.size(); ++i) {
    AppendCells(cells_[i], rows_.columns[i]);
    cells_[i].clear();
  }
  batches_.push_back(spool_.Put(std::exchange(rows_, rows_.EmptyCopy())));
}

}  // namespace bayou::commands::cdc
