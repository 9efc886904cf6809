#pragma once

#include <memory>

#include "store/object_store.h"

namespace bayou::store {

// The local file system. It must support hard links, which is how a commit claims its name.
std::shared_ptr<ObjectStore> MakeLocalStore();

}  // namespace bayou::store
