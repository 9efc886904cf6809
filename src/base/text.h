#pragma once

#include <span>
#include <string>
#include <string_view>

namespace bayou {

// These change ASCII letters only.
std::string ToLower(std::string_view text);
std::string ToUpper(std::string_view text);

// The form in which names are compared: Spark's names ignore case.
std::string FoldName(std::string_view name);
bool SameName(std::string_view left, std::string_view right);

// `name` as Spark SQL spells it: in backticks, unless it is a plain word.
std::string SpellName(std::string_view name);

std::string Join(std::span<const std::string> parts, std::string_view separator);

// A random (version 4) UUID in its 36-character form.
std::string RandomUuid();

}  // namespace bayou
