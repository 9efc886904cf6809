#pragma once

#include <optional>
#include <vector>

#include "commands/session/context.h"

namespace bayou::commands {

// The files whose rows meet `condition`, if partition values alone decide that. `condition` is null
// for all files. `alias` may be empty. No data is read, and the table's scan log gets an entry.
std::optional<std::vector<delta::DataFile>> FilesOfPartitions(const OpenTable& table,
                                                              const std::string& alias,
                                                              const ast::Expression* condition,
                                                              Context& context);

}  // namespace bayou::commands
