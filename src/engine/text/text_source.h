// Rows in CSV and JSON files.

#pragma once

#include <memory>
#include <vector>

#include "engine/file_source.h"
#include "engine/text/text_format.h"

namespace bayou::engine {

// A column of `files` is stored, a constant, or a struct of constants. Those that the files have
// come first, each with its `stored` field: a constant may have one too, whose values it hides.
std::shared_ptr<const Source> MakeTextSource(FileSet files, TextFormat format);

// The columns that Spark would find in `files`, of which there is at least one. A column of
// `expected` that the files have gets its type from there. CSV files are read past their first
// lines only if types are left to infer.
Schema InferTextSchema(const std::shared_ptr<store::ObjectStore>& store,
                       const std::vector<ScanFile>& files, const TextFormat& format,
                       const Schema& expected, Workers& workers);

}  // namespace bayou::engine
