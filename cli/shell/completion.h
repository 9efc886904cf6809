#pragma once

#include <string_view>

#include "bayou/session.h"
#include "line_editor.h"

namespace bayou::cli {

// The keywords, functions, tables and columns that could stand at the cursor, which lies between
// the two parts of a statement. It never fails.
Completions CompleteSql(Session& session, std::string_view before, std::string_view after);

}  // namespace bayou::cli
