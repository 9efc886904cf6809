#include "cloud/cloud_store.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "cloud/buckets.h"
#include "cloud/cloud_upload.h"
#include "cloud/downloads.h"
#include "store/url.h"

namespace bayou::cloud {
namespace {

using store::ObjectInfo;
using store::PutOutcome;

constexpr std::string_view kFolderMarker = ".folder";
// Asking for the first bytes of an object takes no longer than asking for its size.
constexpr size_t kHeadBytes = 4 << 10;
constexpr size_t kRememberedHeads = 256;
// Enough to keep a core busy for a round trip, and to hold the row group that it rewrites.
constexpr int64_t kBytesInFlightPerCore = 16 << 20;
constexpr int64_t kBytesLoadedPerCore = 160 << 20;
constexpr int64_t kMaxBytesInFlight = 128 << 20;

// How many objects one request can delete.
size_t DeletionLimit(store::Cloud cloud) {
  return cloud == store::Cloud::kS3 ? 1000 : cloud == store::Cloud::kAzure ? 256 : 100;
}

Buffer Copy(Bytes bytes) {
  Buffer copy;
  copy.Append(bytes);
  return copy;
}

std::optional<ObjectInfo> Inspect(const Place& place) {
  ObjectInfo folder{.is_folder = true};
  const Request listing = Request::ListFirst(place, place.key);
  if (place.key.empty()) {
    listing.Check();
    return folder;
  }

  const Request head = Request::Head(place);
  std::optional<ObjectInfo> object;
  if (head.Found()) object = head.Objects().at(0);
  // One who may read an object need not be allowed to list it.
  if (object && listing.Status() == BayouStatus::kDenied) return object;

  const std::vector<ObjectInfo> listed = listing.Objects();
  for (const ObjectInfo& entry : listed) {
    if (entry.name != place.key) continue;
    if (entry.is_folder && (!object || object->size == 0)) return folder;
    // A header has only whole seconds, and List must agree with us.
    if (!entry.is_folder && object) object = entry;
  }
  // Hadoop marks a folder with an empty object of its name.
  const bool may_be_folder = !listed.empty() && (!object || object->size == 0);
  if (may_be_folder && !Request::ListFirst(place, place.prefix()).Objects().empty()) return folder;
  return object;
}

// The first bytes of one version of an object.
struct Head {
  std::string path;
  std::string tag;
  Buffer bytes;
};

class CloudInputFile final : public store::InputFile {
 public:
  CloudInputFile(std::shared_ptr<Downloads> downloads, Place place, int64_t size, Buffer head = {})
      : downloads_(std::move(downloads)),
        path_(place.path()),
        object_(Downloads::Open(std::move(place))),
        size_(size),
        head_(std::move(head)) {}

  const std::string& path() const override { return path_; }
  int64_t size() const override { return size_; }
  bool is_remote() const override { return true; }

  void ReadAt(int64_t offset, std::span<uint8_t> target) const override {
    if (target.empty()) return;
    if (offset + std::ssize(target) > std::ssize(head_)) {
      return downloads_->Read(object_, offset, target);
    }
    std::ranges::copy(head_.bytes().subspan(offset, target.size()), target.begin());
  }

  store::Prefetched Prefetch(std::span<const store::ByteRange> ranges) const override {
    return downloads_->Prefetch(object_, ranges);
  }

 private:
  std::shared_ptr<Downloads> downloads_;
  std::string path_;
  std::shared_ptr<Downloads::Object> object_;
  int64_t size_;
  Buffer head_;
};

class CloudStore final : public store::ObjectStore {
 public:
  std::unique_ptr<store::InputFile> Open(const std::string& path,
                                         std::optional<int64_t> size) override {
    Place place = Locate(path);
    if (size) return std::make_unique<CloudInputFile>(downloads_, std::move(place), *size);

    const Request start = Request::Get(place, {0, kHeadBytes});
    // An empty object has no range to give.
    if (start.Status() == BayouStatus::kFailed && Request::Head(place).Objects().at(0).size == 0) {
      return Open(path, 0);
    }
    const ObjectInfo object = start.Objects().at(0);
    Remember(path, object, start.Body());
    return std::make_unique<CloudInputFile>(downloads_, std::move(place), object.size,
                                            Copy(start.Body()));
  }

  std::unique_ptr<store::InputFile> OpenListed(const std::string& folder,
                                               const ObjectInfo& object) override {
    const std::string path = folder + "/" + object.name;
    return std::make_unique<CloudInputFile>(downloads_, Locate(path), object.size,
                                            Recall(path, object.tag));
  }

  std::optional<Buffer> Read(const std::string& path) override {
    const Request request = Request::Get(Locate(path));
    if (!request.Found()) return std::nullopt;
    Remember(path, request.Objects().at(0), request.Body());
    return Copy(request.Body());
  }

  std::optional<ObjectInfo> Stat(const std::string& path) override {
    std::optional<ObjectInfo> found = Inspect(Locate(path));
    if (found) found->name = path.substr(path.rfind('/') + 1);
    return found;
  }

  std::vector<ObjectInfo> List(const std::string& folder, std::string_view after) override {
    const Place place = Locate(folder);
    const std::string prefix = place.prefix();
    std::vector<ObjectInfo> objects;
    for (ObjectInfo& object : Request::List(place, after).Objects()) {
      // Other tools mark a folder with the key "folder/".
      if (!object.name.starts_with(prefix)) continue;
      object.name.erase(0, prefix.size());
      if (object.name > after && object.name != kFolderMarker) objects.push_back(std::move(object));
    }
    std::ranges::sort(objects, [](const ObjectInfo& left, const ObjectInfo& right) {
      return std::tie(left.name, right.is_folder) < std::tie(right.name, left.is_folder);
    });
    objects.erase(std::ranges::unique(objects, {}, &ObjectInfo::name).begin(), objects.end());
    return objects;
  }

  std::unique_ptr<store::Upload> BeginUpload() override {
    return BeginCloudUpload(*this, buckets_, arriving_, upload_bytes_);
  }

  PutOutcome PutIfAbsent(const std::string& path, Bytes bytes) override {
    const Place place = Locate(path);
    const Request request = Request::PutIfAbsent(place, Copy(bytes));
    switch (request.Wait()) {
      case BayouStatus::kExists:
        return PutOutcome::kExists;
      case BayouStatus::kFailed:
        return PutOutcome::kUnknown;
      case BayouStatus::kDenied:
        // What was refused may be the retry of a request that had landed.
        if (Request::Head(place).Wait() != BayouStatus::kNotFound) return PutOutcome::kUnknown;
        break;
      default:
        break;
    }
    request.Check();
    Remember(path, request.Objects().at(0), bytes);
    return PutOutcome::kCreated;
  }

  void Put(const std::string& path, Bytes bytes) override {
    Request::Put(Locate(path), Copy(bytes)).Check();
  }

  void Delete(std::span<const std::string> paths) override {
    std::map<std::shared_ptr<Bucket>, std::vector<std::string>> keys;
    for (const std::string& path : paths) {
      Place place = Locate(path);
      keys[place.bucket].push_back(std::move(place.key));
    }
    for (const auto& [bucket, in_bucket] : keys) {
      Request::Delete({bucket}, in_bucket).Check();
    }
  }

  void CreateFolder(const std::string& path) override {
    Put(Format("{}/{}", path, kFolderMarker), {});
  }

  void RenameFolder(const std::string& from, const std::string&) override {
    Fail("UNSUPPORTED_FEATURE.RENAME_IN_CLOUD",
         "Cannot move {} in one step, since a cloud has no folders. Use DEEP CLONE, then DROP.",
         from);
  }

  // From old to new, so that what is left of a table never passes for an earlier version of it.
  void DeleteFolder(const std::string& path) override {
    const Place place = Locate(path);
    std::vector<ObjectInfo> objects = Request::ListTree(place).Objects();
    std::ranges::sort(objects, [](const ObjectInfo& left, const ObjectInfo& right) {
      return std::tie(left.modified_millis, left.name) <
             std::tie(right.modified_millis, right.name);
    });
    std::vector<std::string> keys;
    for (ObjectInfo& object : objects) {
      if (object.name.starts_with(place.prefix())) keys.push_back(std::move(object.name));
    }
    const size_t step = DeletionLimit(store::Url::Parse(path).cloud);
    for (size_t done = 0; done < keys.size(); done += step) {
      const size_t count = std::min(step, keys.size() - done);
      Request::Delete(place, std::span(keys).subspan(done, count)).Check();
    }
  }

  void Configure(std::string_view folder, const store::StorageOptions& options) override {
    buckets_.Configure(folder, options);
  }

  // A third is for uploads.
  void LimitMemory(size_t bytes) override {
    static const int64_t cores = std::max(std::thread::hardware_concurrency(), 2U);
    const auto third = static_cast<int64_t>(bytes / 3);
    const int64_t in_flight = std::min({third, cores * kBytesInFlightPerCore, kMaxBytesInFlight});
    upload_bytes_ = in_flight;
    downloads_->Limit(in_flight, std::min(2 * third, cores * kBytesLoadedPerCore));
  }

 private:
  Place Locate(const std::string& path) {
    arriving_.Await(path);
    return buckets_.Locate(path);
  }

  void Remember(const std::string& path, const ObjectInfo& object, Bytes content) {
    if (object.tag.empty()) return;
    Head head{path, object.tag, Copy(content.first(std::min(content.size(), kHeadBytes)))};
    const std::lock_guard lock(heads_mutex_);
    heads_.push_front(std::move(head));
    if (heads_.size() > kRememberedHeads) heads_.pop_back();
  }

  Buffer Recall(const std::string& path, const std::string& tag) {
    const std::lock_guard lock(heads_mutex_);
    const auto found = std::ranges::find(heads_, path, &Head::path);
    return found != heads_.end() && found->tag == tag ? found->bytes : Buffer();
  }

  Buckets buckets_;
  ArrivingFiles arriving_;
  const std::shared_ptr<Downloads> downloads_ = std::make_shared<Downloads>();
  std::atomic<int64_t> upload_bytes_ = 2 * kBytesInFlightPerCore;
  std::mutex heads_mutex_;
  std::deque<Head> heads_;  // The newest first.
};

}  // namespace

std::shared_ptr<store::ObjectStore> MakeCloudStore() { return std::make_shared<CloudStore>(); }

}  // namespace bayou::cloud
