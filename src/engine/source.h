// What a query can scan. DuckDB sees every kind of source through one table function.

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/column.h"
#include "base/predicate.h"
#include "base/type.h"
#include "base/workers.h"

namespace bayou::engine {

// The most rows in a window, which is DuckDB's vector size.
inline constexpr size_t kWindowRows = 2048;

// One column's values for a window.
struct WindowValues {
  enum class Layout {
    kAll,         // Row i of the window is row `first + i` of the column.
    kChosen,      // The column holds just the rows that were asked for.
    kConstant,    // Every row is row 0 of the column.
    kDictionary,  // Row i is row `indices[i]`. The column usually serves many windows.
  };

  std::shared_ptr<const Column> column;
  Layout layout = Layout::kAll;
  size_t first = 0;
  std::span<const uint32_t> indices;
};

// Moves through one part of a scan, a window of rows at a time, on one thread.
class PartReader {
 public:
  virtual ~PartReader() = default;

  // Moves to the next window, and returns its row count: 0 at the end.
  virtual size_t Next() = 0;

  // The window's rows that do not count, ascending.
  virtual std::span<const uint32_t> Hidden() { return {}; }

  // Reads one of the scan's columns, at most once for each window. If `chosen` is not empty, only
  // those rows are needed. The result is valid until Next, and its `column` for as long as it is
  // held.
  virtual WindowValues Read(size_t column, std::span<const uint32_t> chosen) = 0;
};

// One pass over a source, in parts that are in the source's order and can be read side by side.
class Scan {
 public:
  virtual ~Scan() = default;

  virtual size_t part_count() const = 0;
  virtual std::unique_ptr<PartReader> OpenPart(size_t part) = 0;
};

// Immutable rows that can be scanned any number of times.
class Source {
 public:
  virtual ~Source() = default;

  virtual const Schema& schema() const = 0;
  // For the choice of join order.
  virtual int64_t EstimateRows() const = 0;

  // `columns` are positions in the schema. The scan may leave out rows that fail `predicate`.
  // It must not outlive this object.
  virtual std::unique_ptr<Scan> Open(std::vector<size_t> columns, const Predicate& predicate,
                                     Workers& workers) const = 0;
};

// A column to decode into, window after window. It keeps its memory unless DuckDB still holds the
// last window's strings.
class WindowColumn {
 public:
  explicit WindowColumn(const DataType& type) : column_(std::make_shared<Column>(type)) {}

  const std::shared_ptr<Column>& Recycle() {
    if (column_.use_count() > 1) column_ = std::make_shared<Column>(column_->type);
    column_->Clear();
    return column_;
  }

 private:
  std::shared_ptr<Column> column_;
};

}  // namespace bayou::engine
