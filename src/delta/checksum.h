// PROTOCOL.md, "Version Checksum File".

#pragma once

#include "delta/snapshot.h"

namespace bayou::delta {

// Writes the checksum of `committed` if the version before it has one, from which its totals differ
// by `growth`. Tables that no one checksums do not pay for it.
void ContinueChecksums(const Snapshot& committed, FileTotals growth);

}  // namespace bayou::delta
