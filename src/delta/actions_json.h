// Actions as lines of JSON.

#pragma once

#include <string>
#include <string_view>

#include "base/json_writer.h"
#include "delta/actions.h"

namespace bayou::delta {

// Ignores actions and fields that it does not know. Text that is empty, torn or malformed is
// DELTA_LOG_FILE_DAMAGED, naming `path`.
Actions ParseActions(std::string_view lines, const std::string& path);

// The commit information comes first, as in-commit timestamps require.
std::string SpellActions(const Actions& actions);

void WriteProtocol(const Protocol& protocol, JsonWriter& writer);
void WriteMetadata(const Metadata& metadata, JsonWriter& writer);

}  // namespace bayou::delta
