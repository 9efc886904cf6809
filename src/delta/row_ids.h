// PROTOCOL.md, "Writer Requirements for Row Tracking".

#pragma once

#include <cstdint>
#include <string_view>

#include "delta/actions.h"
#include "delta/definition.h"

namespace bayou::delta {

inline constexpr char kRowTrackingDomain[] = "delta.rowTracking";

// Ids are assigned as soon as the protocol has the feature, even before it is enabled.
bool AssignsRowIds(const Definition& table);

// Gives the added files that lack them row ids, and `version` as their commit version. `domain` is
// the configuration of the row tracking domain before this commit, or empty. The mark that
// `commit` itself sets counts as well.
void AssignRowIds(std::string_view domain, int64_t version, Actions& commit);

}  // namespace bayou::delta
