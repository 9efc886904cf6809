#pragma once

#include "bayou/session.h"
#include "formats.h"

namespace bayou::cli {

// Tells in words and tables what a dry run found.
void PrintDryRun(Session& session, const Result& report, const Display& display);

}  // namespace bayou::cli
