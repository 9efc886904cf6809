#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "cloud/buckets.h"
#include "store/object_store.h"

namespace bayou::cloud {

// Files that are closed, but may still be on their way. Thread-safe.
class ArrivingFiles {
 public:
  void Add(const std::string& path, const Request& last_request);
  void Remove(const std::string& path);
  // Returns once `path` can be read.
  void Await(const std::string& path);

 private:
  std::mutex mutex_;
  std::map<std::string, Request> requests_;
};

// Sends small files whole and large ones in parts, with up to `max_bytes` on their way at once.
// The arguments must outlive the upload.
std::unique_ptr<store::Upload> BeginCloudUpload(store::ObjectStore& store, Buckets& buckets,
                                                ArrivingFiles& arriving, int64_t max_bytes);

}  // namespace bayou::cloud
