#pragma once

#include "commands/session/context.h"

namespace bayou::commands {

// For `SELECT ... FROM source WHERE NOT EXISTS (SELECT ... FROM target WHERE keys are equal)`: the
// same query, but it reads the target as a MERGE would, only where the source's keys can be. So it
// skips files, and conflicts only with writers of those keys. Any other query comes back as it is.
ast::QueryPtr NarrowNotExists(const ast::QueryPtr& query, const OpenTable& target,
                              Context& context);

}  // namespace bayou::commands
