// Rows in Parquet files: a Delta table, its change feed, or a plain folder.

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/source.h"
#include "parquet/file_reader.h"
#include "store/object_store.h"

namespace bayou::engine {

struct ScanFile {
  std::string path;
  int64_t size = 0;
  // What FileColumn::constant refers to: partition values and the like.
  std::vector<Value> constants;
  // The rows of a range that do not count, ascending. Unset if all do. Any thread may call it.
  std::function<std::vector<int64_t>(parquet::RowRange)> hidden_rows;
};

// Where the values of one column come from.
struct FileColumn {
  enum class Kind {
    kStored,    // The file's column `stored`, or NULL if it has none.
    kConstant,  // One of the file's constants.
    kRowIndex,  // The row's position in the file.
    // For row tracking: the BIGINT column `stored`, and where that is NULL the constant, alone or
    // plus the row's position.
    kStoredOrConstant,
    kStoredOrOffset,
    kStruct,  // Of `fields`.
  };

  Kind kind = Kind::kStored;
  Field stored;  // With physical names.
  size_t constant = 0;
  std::vector<FileColumn> fields;
};

// Replaces each NULL of a BIGINT column by `value_of(row)`, as row tracking asks.
template <typename ValueOf>
void FillNulls(Column& column, const ValueOf& value_of) {
  for (size_t row = 0; row < column.size; ++row) {
    if (column.IsNull(row)) column.values.As<int64_t>()[row] = value_of(row);
  }
  column.nulls.Clear();
}

struct FileSet {
  std::shared_ptr<store::ObjectStore> store;
  Schema schema;
  std::vector<FileColumn> columns;  // One for each field of `schema`.
  parquet::ColumnMatching matching = parquet::ColumnMatching::kByName;
  int64_t estimated_rows = 0;
  // Holds for every row that is wanted. Each scan adds its own filters to it.
  Predicate predicate;
  // The files that may hold a row that meets a predicate. It is called once for each scan.
  std::function<std::vector<ScanFile>(const Predicate&, Workers&)> select;
};

std::shared_ptr<const Source> MakeFileSource(FileSet files);

}  // namespace bayou::engine
