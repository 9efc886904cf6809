#pragma once

#include <string>

namespace bayou::cli {

// The row of table_health, given as JSON, as harmless text for people.
std::string HealthReport(const std::string& json);

}  // namespace bayou::cli
