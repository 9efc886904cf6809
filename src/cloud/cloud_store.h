#pragma once

#include <memory>

#include "store/object_store.h"

namespace bayou::cloud {

// S3, Azure and Google Cloud Storage, for paths that are URLs. It starts no thread and reads no
// file until the first request. Besides the failures of any store, it has STORAGE_ACCESS_DENIED
// and STORAGE_MISCONFIGURED.
//
// A folder exists while some key lies in it. CreateFolder leaves a marker that List does not show.
std::shared_ptr<store::ObjectStore> MakeCloudStore();

}  // namespace bayou::cloud
