// Lists inside a command's one row.

#pragma once

#include <span>
#include <string>

#include "commands/session/context.h"

namespace bayou::commands {

// Both add a column to `row`.

// An array of structs.
void AddList(std::string name, Rows items, Rows& row);
// An array of strings.
void AddList(std::string name, std::span<const std::string> items, Rows& row);

}  // namespace bayou::commands
