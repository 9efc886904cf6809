#include "base/error.h"

#include <fmt/format.h>

namespace bayou {

std::string FormatArguments(fmt::string_view format, fmt::format_args arguments) {
  return fmt::vformat(format, arguments);
}

void FailInternally(std::string_view what) {
  Fail("INTERNAL_ERROR", "{}. This is a fault in bayou; please report it.", what);
}

}  // namespace bayou
