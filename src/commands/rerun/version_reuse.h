#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "bayou/session.h"
#include "commands/session/context.h"

namespace bayou::commands {

// Under the session's transaction id, a table takes one write and refuses the next. A script that
// deletes rows and then writes others would so end with neither, and this refuses it beforehand.
//
// It looks as far as the id and the meaning of names are sure to stay as they are, and returns the
// number of those statements.
size_t RefuseHalfReplacement(std::span<const std::string> statements, const Parameters& parameters,
                             Context& context);

}  // namespace bayou::commands
