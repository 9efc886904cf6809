#pragma once

#include "delta/actions.h"
#include "delta/definition.h"
#include "delta/table_folder.h"
#include "parquet/file_reader.h"

namespace bayou::delta {

inline parquet::ColumnMatching MatchingOf(const Definition& table) {
  return table.column_mapping() == ColumnMapping::kId ? parquet::ColumnMatching::kByFieldId
                                                      : parquet::ColumnMatching::kByName;
}

// The reader knows the columns of Definition::physical_schema, and shows deleted rows too.
inline parquet::FileReader OpenDataFile(const TableFolder& folder, const Definition& table,
                                        const DataFile& file) {
  return parquet::FileReader(folder.store().Open(folder.Resolve(file.path), file.size),
                             MatchingOf(table));
}

}  // namespace bayou::delta
