// The kinds of input. Each is defined in the file of its name.

#pragma once

#include <string>

#include "bayou/arrow.h"
#include "streaming/input.h"
#include "streaming/options.h"

namespace bayou::streaming {

// The rows that are appended to a Delta table, or its change feed.
InputPtr MakeTableInput(const ast::Name& table, Options options, Context& context);

// The files that appear in a folder.
InputPtr MakeFolderInput(const std::string& format, const std::string& folder, Options options,
                         Context& context);

// It takes `batches` over.
InputPtr MakeArrowInput(ArrowArrayStream& batches, Options options);

// Spark's source for trying things out: a counter that follows the clock.
InputPtr MakeRateInput(Options options);

}  // namespace bayou::streaming
