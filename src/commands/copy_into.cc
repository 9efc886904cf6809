#include "base/error.h"
#include "commands/commands.h"

namespace bayou::commands {

Rows Run(const ast::CopyInto&, Context&) {
  Fail("UNSUPPORTED_FEATURE", "bayou does not support COPY INTO.");
}

}  // namespace bayou::commands
