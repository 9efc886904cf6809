#include "commands/session/options.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace bayou::commands {

std::optional<std::string> FindOption(const sql::ast::Options& options, std::string_view name) {
  const auto found = options.find(ToLower(name));
  return found != options.end() ? std::optional(found->second) : std::nullopt;
}

bool IsOptionTrue(const sql::ast::Options& options, std::string_view name) {
  return ParseBoolean(name, FindOption(options, name).value_or("false"));
}

void CheckOptions(const sql::ast::Options& options, std::initializer_list<std::string_view> known) {
  const std::initializer_list<std::string_view> common = {"txnAppId", "txnVersion", "userMetadata"};
  for (const auto& option : options) {
    const auto is_named = [&](std::string_view name) { return SameName(name, option.first); };
    if (std::ranges::none_of(common, is_named) && std::ranges::none_of(known, is_named)) {
      Fail("UNSUPPORTED_FEATURE.OPTION", "This statement has no option {}.", option.first);
    }
  }
}

bool MergesSchema(const sql::ast::Options& options, const Settings& settings) {
  const std::optional<std::string> option = FindOption(options, "mergeSchema");
  return option ? ParseBoolean("mergeSchema", *option) : settings.IsTrue(kAutoMerge);
}

}  // namespace bayou::commands
