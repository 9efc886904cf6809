#pragma once

#include <optional>

#include "commands/session/context.h"
#include "sql/syntax/statement.h"

namespace bayou::commands {

// Reports what `statement` would do to tables and schemas, and does none of it. Nothing if it
// changes at most the session, and so is to run as usual.
std::optional<Rows> Rehearse(const ast::Statement& statement, Context& context);

}  // namespace bayou::commands
