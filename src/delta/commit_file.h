#pragma once

#include <cstdint>
#include <string_view>

#include "delta/table_folder.h"

namespace bayou::delta {

// Tries to make `text` the commit of `version`, and returns whether it is. `text` must be unique,
// as its txnId makes it: after any answer but "created", the commit is read back and compared.
//
// DELTA_COMMIT_OUTCOME_UNKNOWN means that it may have landed. After any other error it has not.
bool ClaimVersion(const TableFolder& folder, int64_t version, std::string_view text);

}  // namespace bayou::delta
