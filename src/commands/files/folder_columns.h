// The columns that a file has by its place: its partition values, and `_metadata`.

#pragma once

#include <span>
#include <vector>

#include "commands/files/listing.h"
#include "commands/session/context.h"
#include "engine/file_source.h"

namespace bayou::commands {

// Fails unless all files lie under the same partition columns.
void CheckPartitionNames(std::span<const ListedFile> listed);

// In both, `files` are those of `listed`, and get their constants.

// A column that `set` has already keeps its place. It gets its type from `typed`, or else the
// narrowest that holds all of its values.
void AddPartitionColumns(std::span<const ListedFile> listed, const Schema& typed,
                         engine::FileSet& set, std::vector<engine::ScanFile>& files,
                         Context& context);

void AddFileMetadata(std::span<const ListedFile> listed, bool has_row_index, engine::FileSet& set,
                     std::vector<engine::ScanFile>& files);

}  // namespace bayou::commands
