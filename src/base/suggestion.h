// What a misspelt name may have meant.

#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "base/type.h"

namespace bayou {

// Levenshtein's, over the start of long names.
size_t EditDistance(std::string_view left, std::string_view right);

// " Did you mean orders?", to end a message with. Empty if no name is close, ignoring case.
std::string Suggest(std::string_view wanted, std::span<const std::string> names);
std::string SuggestField(std::string_view wanted, const Schema& fields);

}  // namespace bayou
