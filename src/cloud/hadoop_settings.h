// Spark jobs name their credentials as Hadoop does: fs.s3a.access.key and so on.

#pragma once

#include <string>
#include <vector>

#include "store/object_store.h"
#include "store/url.h"

namespace bayou::cloud {

// Fails for a setting that bayou lacks and must not ignore. Most only tune Hadoop's clients.
void CheckHadoopSetting(const std::string& name);

// The storage options that `settings` mean for `url`: those for its bucket or account, and then
// the general ones.
std::vector<store::StorageOptions> TranslateHadoopSettings(const store::StorageOptions& settings,
                                                           const store::Url& url);

}  // namespace bayou::cloud
