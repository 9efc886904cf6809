// The options of a statement: WITH (key = value), OPTIONS and the like.

#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "commands/session/settings.h"
#include "sql/syntax/tree.h"

namespace bayou::commands {

// In all of these, names are given in Spark's spelling.
std::optional<std::string> FindOption(const sql::ast::Options& options, std::string_view name);
bool IsOptionTrue(const sql::ast::Options& options, std::string_view name);
// Refuses any option but those of every write, and `known`.
void CheckOptions(const sql::ast::Options& options, std::initializer_list<std::string_view> known);

// The option mergeSchema, or else the setting that stands in for it.
bool MergesSchema(const sql::ast::Options& options, const Settings& settings);

}  // namespace bayou::commands
