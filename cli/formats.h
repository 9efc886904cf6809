#pragma once

#include "bayou/session.h"

namespace bayou::cli {

enum class Format { kTable, kCsv, kJson };

// Streams `result` to standard output in bounded memory. A result without columns prints nothing.
void Print(Session& session, const Result& result, Format format);

}  // namespace bayou::cli
