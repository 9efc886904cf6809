#pragma once

#include "commands/session/context.h"

namespace bayou::commands {

// Whether `relation`, which has been analysed, only picks columns of a table, of files or of Arrow
// data. It then gives the same rows each time, and reading it again is cheaper than keeping a copy.
bool IsPlainScan(const ast::Relation& relation, Context& context);

}  // namespace bayou::commands
