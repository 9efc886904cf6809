#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include <sys/types.h>

#include "cloud/bucket.h"

namespace bayou::cloud {

// The storage options of a session, and the clients that were made with them. Thread-safe.
class Buckets {
 public:
  // See ObjectStore::Configure. Fails for a name that no cloud knows.
  void Configure(std::string_view folder, const store::StorageOptions& options);

  Place Locate(const std::string& url);

 private:
  std::mutex mutex_;
  // A folder sorts before those around it.
  std::map<std::string, store::StorageOptions, std::greater<>> options_;
  // By root and options.
  std::map<std::pair<std::string, std::vector<std::string>>, std::shared_ptr<Bucket>> buckets_;
  pid_t process_ = 0;
};

}  // namespace bayou::cloud
