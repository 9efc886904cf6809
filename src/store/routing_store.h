#pragma once

#include <memory>

#include "store/object_store.h"

namespace bayou::store {

// Passes URLs to `clouds`, and other paths to `local`. If `clouds` is null, URLs are refused.
std::shared_ptr<ObjectStore> MakeRoutingStore(std::shared_ptr<ObjectStore> local,
                                              std::shared_ptr<ObjectStore> clouds);

}  // namespace bayou::store
