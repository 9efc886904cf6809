#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bayou::engine {

// On one line, with padding.
std::string ToBase64(std::string_view bytes);

// As Java's MIME decoder: skips what is not in the alphabet, and needs no padding.
std::optional<std::string> FromBase64(std::string_view text);

}  // namespace bayou::engine
