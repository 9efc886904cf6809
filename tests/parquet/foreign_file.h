// Files in shapes that other writers produce and ours does not.

#pragma once

#include <string>
#include <vector>

#include "base/column.h"
#include "parquet/format/schema.h"

namespace bayou::testing {

// A file of one required column "x", whose values are given in their physical form.
std::string FileOfValues(const parquet::Storage& storage, const std::vector<std::string>& values);

// A file whose pages each have `page_entries` entries, wherever that falls in a row.
std::string FileOfSplitRows(const Schema& schema, const Batch& rows, size_t page_entries);

template <typename T>
std::string BytesOf(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

}  // namespace bayou::testing
