#include "command.h"

#include <charconv>
#include <utility>

namespace bayou::cli {

Argument Assignments(const std::string& names, std::string help,
                     std::function<void(const std::string&, const std::string&)> take) {
  const auto split = [names, take = std::move(take)](const std::string& argument) {
    const size_t equals = argument.find('=');
    // The argument is not shown, as it may be a credential.
    if (equals == 0 || equals == std::string::npos) throw UsageError(names + " takes NAME=VALUE");
    take(argument.substr(0, equals), argument.substr(equals + 1));
  };
  return {names, "NAME=VALUE", std::move(help), split, /*required=*/false, /*repeats=*/true};
}

int64_t ParseCount(const std::string& name, const std::string& text) {
  int64_t count = 0;
  const char* end = text.data() + text.size();
  const std::from_chars_result result = std::from_chars(text.data(), end, count);
  if (result.ec != std::errc() || result.ptr != end || count < 0) {
    throw UsageError(name + " takes a whole number, and not " + text + ".");
  }
  return count;
}

}  // namespace bayou::cli
