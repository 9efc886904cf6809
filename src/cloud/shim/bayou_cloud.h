// The C interface of the crate in this folder. src/lib.rs must agree with it.
//
// Each operation returns at once, and runs with retries on threads that start with the first one.
// Any thread may call any function. Arguments are copied, except for a payload.

#pragma once

#include <cstddef>
#include <cstdint>

extern "C" {

struct BayouBucket;
struct BayouRequest;

struct BayouBytes {
  const char* data;
  size_t size;
};

// The bytes stay valid until `release(owner)` is called, on any thread.
struct BayouPayload {
  BayouBytes bytes;
  void* owner;
  void (*release)(void* owner);
};

enum class BayouStatus : int32_t {
  kOk,
  kNotFound,
  kExists,
  kDenied,         // The credentials are missing or refused.
  kMisconfigured,  // Nothing was changed, and asking again will not help.
  kFailed,         // It may or may not have taken effect.
};

// These two point into their request.
struct BayouReply {
  BayouStatus status;
  BayouBytes body;  // For a failure, the reason, which holds no secret.
  size_t object_count;
};

struct BayouObject {
  BayouBytes key;
  BayouBytes tag;
  int64_t size;
  int64_t modified_millis;
  bool is_folder;
};

// `root` is like s3://bucket. `options` alternate between names and values. An empty name ends a
// layer. Each layer falls back on the next, and the last on the environment.
BayouBucket* bayou_bucket_new(BayouBytes root, const BayouBytes* options, size_t count);
// Requests may outlive their bucket.
void bayou_bucket_free(BayouBucket* bucket);
bool bayou_is_option(BayouBytes name);

// These three describe their object in the reply. A negative size asks for all of it.
BayouRequest* bayou_get(const BayouBucket*, BayouBytes key, int64_t offset, int64_t size);
BayouRequest* bayou_head(const BayouBucket*, BayouBytes key);
BayouRequest* bayou_put(const BayouBucket*, BayouBytes key, BayouPayload, bool if_absent);

// The keys that start with `prefix`, in no order. Some stores ignore `after`. Unless `limit` is 0,
// the listing stops once it has that many.
BayouRequest* bayou_list(const BayouBucket*, BayouBytes prefix, BayouBytes after, bool recursive,
                         size_t limit);
BayouRequest* bayou_delete(const BayouBucket*, const BayouBytes* keys, size_t count);

// An upload in parts. Each step waits for the requests that it is given.
BayouRequest* bayou_upload_begin(const BayouBucket*, BayouBytes key);
BayouRequest* bayou_upload_part(const BayouBucket*, BayouBytes key, const BayouRequest* begin,
                                size_t index, BayouPayload);
BayouRequest* bayou_upload_complete(const BayouBucket*, BayouBytes key, const BayouRequest* begin,
                                    const BayouRequest* const* parts, size_t count);
BayouRequest* bayou_upload_abort(const BayouBucket*, BayouBytes key, const BayouRequest* begin);

// Returns false if there is no reply yet after `millis`.
bool bayou_request_wait(const BayouRequest*, uint32_t millis, BayouReply* reply);
BayouObject bayou_request_object(const BayouRequest*, size_t index);
// Abandons a request that is still running.
void bayou_request_free(BayouRequest*);

}  // extern "C"
