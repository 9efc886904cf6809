#pragma once

#include <string_view>

#include "bayou/export.h"

namespace bayou {

// Whether a statement looks as if it held a credential, and so should be neither stored nor quoted.
// It errs on the safe side.
BAYOU_API bool MayHoldSecret(std::string_view statement);

}  // namespace bayou
