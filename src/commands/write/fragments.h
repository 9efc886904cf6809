// Each small MERGE leaves a small file, whose keys may lie anywhere, so that later statements
// cannot skip it. To keep those few, a statement moves their rows into its own new file: those of
// tagged ones if it has had to open many, and those of any that it must rewrite beside large files.

#pragma once

#include <set>
#include <span>
#include <vector>

#include "commands/write/changes.h"
#include "commands/write/outputs.h"
#include "commands/write/stored_file.h"

namespace bayou::commands {

void TagFragments(std::vector<delta::DataFile>& files);

// The fragments among `unchanged`, in the partitions that have enough of them.
std::vector<delta::DataFile> ChooseFragments(std::span<const delta::DataFile* const> unchanged);

// The files among `changed` that are so small beside the others that joining them costs little.
std::set<const FileChanges*> ChooseStragglers(std::span<const FileChanges* const> changed);

// Moves the rows of `file` that are not `gone` to the statement's new files. Returns their number.
int64_t RelocateRest(const StoredFile& file, const delta::RowSet& gone, Outputs& outputs);

// Relocates all live rows of `fragments`.
TaskResult Absorb(const std::vector<delta::DataFile>& fragments, Outputs& outputs);

}  // namespace bayou::commands
