// Each small MERGE leaves a small file, whose keys may lie anywhere, so that later statements
// cannot skip it. Such files are tagged. A statement that has had to open many of them moves their
// rows into its own new file.

#pragma once

#include <span>
#include <vector>

#include "commands/write/changes.h"
#include "commands/write/outputs.h"

namespace bayou::commands {

void TagFragments(std::vector<delta::DataFile>& files);

// The fragments among `unchanged`, in the partitions that have enough of them.
std::vector<delta::DataFile> ChooseFragments(std::span<const delta::DataFile* const> unchanged);

// Relocates all live rows of `fragments`.
TaskResult Absorb(const std::vector<delta::DataFile>& fragments, Outputs& outputs);

}  // namespace bayou::commands
