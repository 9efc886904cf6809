#include "cloud/bucket.h"

#include <algorithm>
#include <utility>

#include "base/cancellation.h"
#include "base/error.h"

namespace bayou::cloud {
namespace {

constexpr uint32_t kWaitMillis = 1000;

BayouBytes Raw(std::string_view text) { return {text.data(), text.size()}; }

std::vector<BayouBytes> Raw(std::span<const std::string> texts) {
  std::vector<BayouBytes> raw(texts.size());
  std::ranges::transform(texts, raw.begin(), [](std::string_view text) { return Raw(text); });
  return raw;
}

std::string_view Text(BayouBytes bytes) { return {bytes.data, bytes.size}; }

BayouPayload HandOver(Buffer content) {
  auto* owner = new Buffer(std::move(content));
  return {Raw(AsText(owner->bytes())), owner,
          [](void* released) { delete static_cast<Buffer*>(released); }};
}

std::string_view ErrorClass(BayouStatus status) {
  switch (status) {
    case BayouStatus::kNotFound:
      return "PATH_NOT_FOUND";
    case BayouStatus::kDenied:
      return "STORAGE_ACCESS_DENIED";
    case BayouStatus::kMisconfigured:
      return "STORAGE_MISCONFIGURED";
    default:
      return "IO_ERROR";
  }
}

}  // namespace

Bucket::Bucket(std::string root, std::span<const std::string> options)
    : root_(std::move(root)),
      handle_(bayou_bucket_new(Raw(root_), Raw(options).data(), options.size()),
              bayou_bucket_free) {}

std::string Place::path() const {
  return key.empty() ? bucket->root() : bucket->root() + "/" + key;
}

struct Request::State {
  std::string_view verb;
  Place place;
  std::unique_ptr<BayouRequest, decltype(&bayou_request_free)> handle;
};

Request::Request(std::string_view verb, const Place& place, BayouRequest* started)
    : state_(std::make_shared<State>(State{verb, place, {started, bayou_request_free}})) {}

Request Request::Get(const Place& object) { return Get(object, {0, -1}); }

Request Request::Get(const Place& object, store::ByteRange range) {
  return {"read", object,
          bayou_get(object.bucket->get(), Raw(object.key), range.offset, range.size)};
}

Request Request::Head(const Place& object) {
  return {"inspect", object, bayou_head(object.bucket->get(), Raw(object.key))};
}

Request Request::Put(const Place& object, Buffer content) {
  return {"write", object,
          bayou_put(object.bucket->get(), Raw(object.key), HandOver(std::move(content)), false)};
}

Request Request::PutIfAbsent(const Place& object, Buffer content) {
  return {"create", object,
          bayou_put(object.bucket->get(), Raw(object.key), HandOver(std::move(content)), true)};
}

Request Request::List(const Place& folder, std::string_view after) {
  const std::string start = after.empty() ? "" : folder.prefix() + std::string(after);
  return {"list", folder,
          bayou_list(folder.bucket->get(), Raw(folder.prefix()), Raw(start), false, 0)};
}

Request Request::ListFirst(const Place& place, std::string_view prefix) {
  return {"list", place, bayou_list(place.bucket->get(), Raw(prefix), {}, false, 1)};
}

Request Request::ListTree(const Place& folder) {
  return {"list", folder, bayou_list(folder.bucket->get(), Raw(folder.prefix()), {}, true, 0)};
}

Request Request::Delete(const Place& folder, std::span<const std::string> keys) {
  return {"delete from", folder, bayou_delete(folder.bucket->get(), Raw(keys).data(), keys.size())};
}

Request Request::BeginUpload(const Place& object) {
  return {"write", object, bayou_upload_begin(object.bucket->get(), Raw(object.key))};
}

Request Request::PutPart(size_t index, Buffer content) const {
  const auto& [verb, object, begin] = *state_;
  return {verb, object,
          bayou_upload_part(object.bucket->get(), Raw(object.key), begin.get(), index,
                            HandOver(std::move(content)))};
}

Request Request::Complete(std::span<const Request> parts) const {
  const auto& [verb, object, begin] = *state_;
  std::vector<const BayouRequest*> handles;
  for (const Request& part : parts) {
    handles.push_back(part.state_->handle.get());
  }
  return {verb, object,
          bayou_upload_complete(object.bucket->get(), Raw(object.key), begin.get(), handles.data(),
                                handles.size())};
}

Request Request::Abort() const {
  const auto& [verb, object, begin] = *state_;
  return {verb, object, bayou_upload_abort(object.bucket->get(), Raw(object.key), begin.get())};
}

BayouReply Request::Reply() const {
  BayouReply reply;
  while (!bayou_request_wait(state_->handle.get(), kWaitMillis, &reply)) {
    CancellationScope::Check();
  }
  return reply;
}

BayouStatus Request::Wait() const {
  BayouReply reply;
  while (!bayou_request_wait(state_->handle.get(), UINT32_MAX, &reply)) {
  }
  return reply.status;
}

BayouStatus Request::Status() const { return Reply().status; }

void Request::Check() const {
  const BayouReply reply = Reply();
  if (reply.status == BayouStatus::kOk) return;
  if (reply.status == BayouStatus::kDenied || reply.status == BayouStatus::kMisconfigured) {
    state_->place.bucket->MarkRefused();
  }
  std::string_view reason = Text(reply.body);
  if (reason.ends_with('.')) reason.remove_suffix(1);
  Fail(ErrorClass(reply.status), "Cannot {} {}: {}.", state_->verb, state_->place.path(), reason);
}

bool Request::Found() const {
  if (Status() == BayouStatus::kNotFound) return false;
  Check();
  return true;
}

Bytes Request::Body() const {
  Check();
  return AsBytes(Text(Reply().body));
}

std::vector<store::ObjectInfo> Request::Objects() const {
  Check();
  std::vector<store::ObjectInfo> objects(Reply().object_count);
  for (size_t i = 0; i < objects.size(); ++i) {
    const BayouObject object = bayou_request_object(state_->handle.get(), i);
    objects[i] = {std::string(Text(object.key)), object.size, object.modified_millis,
                  object.is_folder, std::string(Text(object.tag))};
  }
  return objects;
}

bool IsOption(std::string_view name) { return bayou_is_option(Raw(name)); }

}  // namespace bayou::cloud
