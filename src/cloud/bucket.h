// The shim's buckets and requests, as C++ objects.

#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "cloud/shim/bayou_cloud.h"
#include "store/object_store.h"

namespace bayou::cloud {

// Toward a limit on the bytes under way, a request counts for at least this many. That bounds the
// number of connections.
inline constexpr int64_t kMinRequestCost = 512 << 10;

class Bucket {
 public:
  // `options` are those of bayou_bucket_new.
  Bucket(std::string root, std::span<const std::string> options);

  const BayouBucket* get() const { return handle_.get(); }
  const std::string& root() const { return root_; }

  // Whether its credentials or options were refused. A new one would look for them afresh.
  bool is_refused() const { return is_refused_; }
  void MarkRefused() { is_refused_ = true; }

 private:
  std::string root_;
  std::unique_ptr<BayouBucket, decltype(&bayou_bucket_free)> handle_;
  std::atomic<bool> is_refused_ = false;
};

// An object or a folder.
struct Place {
  std::string path() const;
  // What the keys inside this folder start with.
  std::string prefix() const { return key.empty() ? key : key + "/"; }

  std::shared_ptr<Bucket> bucket;
  std::string key;
};

// Runs in the background from its creation, and is abandoned when the last copy goes. Several
// threads may wait for it.
class Request {
 public:
  static Request Get(const Place& object);
  static Request Get(const Place& object, store::ByteRange range);
  static Request Head(const Place& object);
  static Request Put(const Place& object, Buffer content);
  static Request PutIfAbsent(const Place& object, Buffer content);

  // `after` is a name in the folder, and only a hint.
  static Request List(const Place& folder, std::string_view after);
  // The first key or folder in the bucket of `place` that starts with `prefix`.
  static Request ListFirst(const Place& place, std::string_view prefix);
  static Request ListTree(const Place& folder);
  // The keys lie in the bucket of `folder`.
  static Request Delete(const Place& folder, std::span<const std::string> keys);

  static Request BeginUpload(const Place& object);
  // These three continue a request from BeginUpload.
  Request PutPart(size_t index, Buffer content) const;
  Request Complete(std::span<const Request> parts) const;
  Request Abort() const;

  // Waits for the reply, whatever happens.
  BayouStatus Wait() const;
  // From here on, a long wait ends with OPERATION_CANCELED if the thread's statement is cancelled.
  BayouStatus Status() const;
  // Fails unless the request succeeded.
  void Check() const;
  // The same, but returns false if there is no such object.
  bool Found() const;
  // Valid while the request lasts.
  Bytes Body() const;
  // Each name is a whole key.
  std::vector<store::ObjectInfo> Objects() const;

 private:
  struct State;

  // `verb` is for messages: "Cannot read ...".
  Request(std::string_view verb, const Place& place, BayouRequest* started);

  BayouReply Reply() const;

  std::shared_ptr<const State> state_;
};

// Whether any cloud has an option of this name.
bool IsOption(std::string_view name);

}  // namespace bayou::cloud
