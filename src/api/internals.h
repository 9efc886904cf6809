#pragma once

#include <memory>

#include "api/result_rows.h"
#include "bayou/session.h"

namespace bayou {

// The inside of Session and Result, for the other public classes.
struct Internals {
  static std::shared_ptr<commands::SessionState> StateOf(const Session& session);
  static const Result::Rows& RowsOf(const Result& result) { return *result.rows_; }
  static Result MakeResult(const Session& session, commands::Outcome outcome);
  static commands::Views BoundTables(const Parameters& parameters);
};

}  // namespace bayou
