// Functions that give Spark's answers where DuckDB's own differ. sql/functions calls them by name.

#pragma once

#include <exception>
#include <memory>
#include <string_view>

#include "base/time_zone.h"
#include "bayou/error.h"

namespace duckdb {
class DatabaseInstance;
class ErrorData;
}  // namespace duckdb

namespace bayou::engine {

void RegisterKernels(duckdb::DatabaseInstance& database);

// Looks up a zone as Java does: "Europe/Paris", "UTC", "Z", "+05:30", "GMT-8", "PST". Null if there
// is none.
std::shared_ptr<const TimeZone> FindTimeZone(std::string_view id);

// The Error that a user sees for a failure inside DuckDB, with Spark's class and without generated
// SQL. An Error that was thrown through DuckDB, by a kernel or a scan, comes back as it was.
Error TranslateError(const duckdb::ErrorData& error);
Error TranslateError(const std::exception& exception);

}  // namespace bayou::engine
