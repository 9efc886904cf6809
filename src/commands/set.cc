// SET and RESET.

#include <algorithm>

#include "base/text.h"
#include "commands/commands.h"
#include "store/storage_settings.h"

namespace bayou::commands {
namespace {

// As in Spark, a listing hides the values of settings that look like credentials.
bool IsSecret(std::string_view key) {
  const std::initializer_list<std::string_view> words = {"secret", "password", "token", "key"};
  return std::ranges::any_of(words, [lower = ToLower(key)](std::string_view word) {
    return lower.find(word) != std::string::npos;
  });
}

constexpr const char* kRedacted = "*********(redacted)";

// The credentials of a store stay hidden even from those who name them.
std::string Shown(std::string_view key, std::string value) {
  return store::IsHadoopSetting(key) && IsSecret(key) ? kRedacted : std::move(value);
}

}  // namespace

Rows Run(const ast::Set& statement, Context& context) {
  Rows rows({{"key", TypeId::kString, false}, {"value", TypeId::kString, false}});
  if (statement.value) {
    context.session().Update([&](SessionVariables& variables) {
      variables.settings.Set(*statement.key, *statement.value);
      // What follows is a new run, whose DataFrames cannot be compared with those of the last.
      if (*statement.key == kTxnVersion) variables.transaction_owners.clear();
    });
    rows.Add({*statement.key, Shown(*statement.key, *statement.value)});
  } else if (statement.key) {
    const std::optional<std::string> value = context.settings().Find(*statement.key);
    rows.Add({*statement.key, value ? Shown(*statement.key, *value) : "<undefined>"});
  } else {
    for (const auto& [key, value] : context.settings().chosen()) {
      rows.Add({key, IsSecret(key) ? kRedacted : value});
    }
  }
  return rows;
}

Rows Run(const ast::Reset& statement, Context& context) {
  context.session().Update([&](SessionVariables& variables) {
    if (statement.key) {
      variables.settings.Reset(*statement.key);
    } else {
      variables.settings = context.session().initial_settings();
    }
  });
  return {};
}

}  // namespace bayou::commands
