#pragma once

#include "commands/session/context.h"
#include "sql/syntax/statement.h"

namespace bayou::commands {

// The schema that `statement` would make the current one. Fails if that does not exist.
SchemaName FindUsedSchema(const ast::Use& statement, Context& context);

}  // namespace bayou::commands
