// Unicode's full case mappings, in no particular language.

#pragma once

#include <string>
#include <string_view>

namespace bayou::engine {

std::string UpperCase(std::string_view text);
std::string LowerCase(std::string_view text);
// Lower case, but for the first character after each space.
std::string TitleCase(std::string_view text);

}  // namespace bayou::engine
