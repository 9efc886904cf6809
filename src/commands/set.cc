// SET and RESET.

#include <algorithm>

#include "base/text.h"
#include "commands/commands.h"

namespace bayou::commands {
namespace {

// As in Spark, a listing hides the values of settings that look like credentials.
bool IsSecret(std::string_view key) {
  const std::initializer_list<std::string_view> words = {"secret", "password", "token", "key"};
  return std::ranges::any_of(words, [lower = ToLower(key)](std::string_view word) {
    return lower.find(word) != std::string::npos;
  });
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
    rows.Add({*statement.key, *statement.value});
  } else if (statement.key) {
    rows.Add({*statement.key, context.settings().Find(*statement.key).value_or("<undefined>")});
  } else {
    for (const auto& [key, value] : context.settings().chosen()) {
      rows.Add({key, IsSecret(key) ? "*********(redacted)" : value});
    }
  }
  return rows;
}

Rows Run(const ast::Reset& statement, Context& context) {
  context.session().Update([&](SessionVariables& variables) {
    if (statement.key) {
      variables.settings.Reset(*statement.key);
    } else {
      variables.settings = {};
    }
  });
  return {};
}

}  // namespace bayou::commands
