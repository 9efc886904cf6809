// What `bayou history`, `diff`, `describe` and `check` show. The shell shares some.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bayou/session.h"
#include "formats.h"

namespace bayou::cli {

// In each, `table` is a name as SQL spells it, or a path or URL.

void ShowHistory(Session& session, const std::string& table, std::optional<int64_t> limit,
                 Format format, const Display& display);

struct DiffRequest {
  std::string table;
  // Versions, or timestamps. `to` is the latest version by default.
  std::string from;
  std::optional<std::string> to;
  std::vector<std::string> keys;
};

Printed ShowDiff(Session& session, const DiffRequest& request, Format format,
                 const Display& display);

void ShowDescription(Session& session, const std::string& table, Format format,
                     const Display& display);

// Throws after printing, if any problem is an error.
void ShowProblems(Session& session, const std::string& table, bool checks_statistics, Format format,
                  const Display& display);

}  // namespace bayou::cli
