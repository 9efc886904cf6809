#include "cloud/buckets.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "cloud/hadoop_settings.h"
#include "store/storage_settings.h"
#include "store/url.h"

namespace bayou::cloud {
namespace {

// A misspelt endpoint would send the user's data to the wrong place, so none is ignored.
void CheckName(const std::string& name) {
  if (store::IsHadoopSetting(name)) return CheckHadoopSetting(name);
  if (IsOption(name)) return;
  // A value that has ended up in the place of the name must not be shown.
  const auto is_joiner = [](char c) { return c == '_' || c == '.' || c == '-'; };
  const auto fits_name = [&](unsigned char c) { return std::isalnum(c) || is_joiner(c); };
  const bool is_name = std::ranges::all_of(name, fits_name) && std::ranges::any_of(name, is_joiner);
  Fail("STORAGE_MISCONFIGURED", "There is no storage option {}. docs/clouds.md lists them.",
       is_name ? name : "of that name");
}

void AddLayer(const store::StorageOptions& options, std::vector<std::string>& layers) {
  if (options.empty()) return;
  for (const auto& [name, value] : options) {
    layers.insert(layers.end(), {name, value});
  }
  layers.insert(layers.end(), {"", ""});
}

}  // namespace

void Buckets::Configure(std::string_view folder, const store::StorageOptions& options) {
  for (const auto& option : options) {
    CheckName(option.first);
  }
  if (options.empty() || (!folder.empty() && !store::IsUrl(folder))) return;

  // One spelling for each cloud, so that the order of the folders is that of their nesting.
  std::string scope(folder);
  if (!folder.empty()) {
    store::Url url = store::Url::Parse(folder);
    if (url.cloud != store::Cloud::kGoogle) {
      url.scheme = url.cloud == store::Cloud::kS3 ? "s3" : "az";
    }
    scope = url.ToString();
  }

  const std::lock_guard lock(mutex_);
  store::StorageOptions& known = options_[scope];
  for (const auto& [name, value] : options) {
    // It may be there in another letter case.
    std::string& stored = known[store::IsHadoopSetting(name) ? name : ToLower(name)];
    if (!stored.empty() && stored != value) buckets_.clear();
    stored = value;
  }
}

Place Buckets::Locate(const std::string& url) {
  store::Url parsed = store::Url::Parse(url);
  const std::lock_guard lock(mutex_);
  // A forked process must not use its parent's connections.
  if (process_ != getpid()) buckets_.clear();
  process_ = getpid();

  std::vector<std::string> layers;
  for (const auto& [folder, options] : options_) {
    if (!folder.empty() && !store::IsWithin(url, folder)) continue;
    AddLayer(options, layers);
    for (const store::StorageOptions& translated : TranslateHadoopSettings(options, parsed)) {
      AddLayer(translated, layers);
    }
  }
  std::shared_ptr<Bucket>& bucket = buckets_[{parsed.Root(), layers}];
  if (!bucket || bucket->is_refused()) bucket = std::make_shared<Bucket>(parsed.Root(), layers);
  return {bucket, std::move(parsed.key)};
}

}  // namespace bayou::cloud
