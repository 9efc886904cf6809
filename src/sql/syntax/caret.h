#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace bayou::sql {

// Two lines to end a message with: the part of `text` around `position`, and a caret under that.
// Empty if `text` may hold a credential.
std::string PointAt(std::string_view text, size_t position);

}  // namespace bayou::sql
