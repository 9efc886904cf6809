#include "base/error.h"
#include "commands/commands.h"

namespace bayou::commands {

Rows Run(const ast::ApplyChanges&, Context&) {
  Fail("UNSUPPORTED_FEATURE", "bayou lacks APPLY CHANGES INTO. Use MERGE.");
}

}  // namespace bayou::commands
