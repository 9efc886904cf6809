// The `txn` actions that bayou keeps for itself. Each names a state beside the table. They never
// expire here, though another engine's checkpoint may drop them.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "delta/snapshot.h"

namespace bayou::delta {

std::string ReservedAppId(std::string_view name);
bool IsReservedAppId(std::string_view app_id);

// Their versions, by the name that ReservedAppId was given.
std::map<std::string, int64_t> ReservedTransactions(const Snapshot& snapshot);

}  // namespace bayou::delta
