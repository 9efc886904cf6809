#include "bayou/secrets.h"

#include "base/secrets.h"

namespace bayou {

bool MayHoldSecret(std::string_view statement) { return MentionsCredential(statement); }

}  // namespace bayou
