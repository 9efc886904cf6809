// A quick first step for the difference of two sets of rows that are mostly the same, in the same
// order, such as a file and its rewritten copy.

#pragma once

#include <memory>

#include "engine/file_source.h"

namespace bayou::engine {

// The rows of both sets of files, with one more INT column: -1 for a row of `before`, and 1 for one
// of `after`. Where the nth files of both have identical rows at about the same place, both rows
// are left out. So that column's sum over equal rows stays what it would be with all of them. The
// sets have one schema, and equally many files. A pair of files is read on one thread.
std::shared_ptr<const Source> CancelAlignedRows(FileSet before, FileSet after);

}  // namespace bayou::engine
