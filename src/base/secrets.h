#pragma once

#include <string_view>

namespace bayou {

// What the public MayHoldSecret says.
bool MentionsCredential(std::string_view statement);

}  // namespace bayou
