#pragma once

#include <optional>

#include "engine/file_source.h"

namespace bayou::engine {

// The Parquet files whose rows `source` gives, if that is all that it does.
std::optional<FileSet> FilesOf(const Source& source);

// The same, for a source that MakeFileSource has made. Null for any other.
const FileSet* DirectFilesOf(const Source& source);

}  // namespace bayou::engine
