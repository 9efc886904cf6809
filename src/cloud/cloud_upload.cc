#include "cloud/cloud_upload.h"

#include <algorithm>
#include <deque>
#include <exception>
#include <list>
#include <optional>
#include <utility>
#include <vector>

namespace bayou::cloud {
namespace {

// S3 wants at least 5 MiB and at most 10,000 parts, and R2 wants them all of one size.
constexpr int64_t kPartBytes = 8 << 20;
constexpr int64_t kCopiedBytes = 32 << 20;

// The requests for one file.
struct Transfer {
  std::string path;
  Place place;
  std::optional<Request> begin;  // Only for a file in parts.
  std::vector<Request> parts;
  std::optional<Request> last;  // It creates the object.
};

class CloudUpload final : public store::Upload {
 public:
  CloudUpload(store::ObjectStore& store, Buckets& buckets, ArrivingFiles& arriving,
              int64_t max_bytes)
      : store_(store), buckets_(buckets), arriving_(arriving), max_bytes_(max_bytes) {}

  ~CloudUpload() override {
    try {
      Discard();
    } catch (const std::exception&) {
      // What stays behind is in no commit, so VACUUM will take it.
      return;
    }
  }

  std::unique_ptr<store::OutputFile> Create(const std::string& path) override;

  void Sync() override {
    const std::lock_guard lock(mutex_);
    for (const Transfer* transfer : closed_) {
      transfer->last->Check();
      arriving_.Remove(transfer->path);
    }
    closed_.clear();
  }

  void Keep() override {
    const std::lock_guard lock(mutex_);
    for (const Transfer* transfer : std::exchange(closed_, {})) {
      transfer->last->Wait();
      arriving_.Remove(transfer->path);
    }
    transfers_.remove_if([](const Transfer& transfer) {
      return transfer.last && transfer.last->Wait() == BayouStatus::kOk;
    });
  }

  void SendPart(Transfer& transfer, Buffer content) {
    if (!transfer.begin) transfer.begin = Request::BeginUpload(transfer.place);
    const int64_t size = std::ssize(content);
    Track(transfer.parts.emplace_back(
              transfer.begin->PutPart(transfer.parts.size(), std::move(content))),
          size);
  }

  void Close(Transfer& transfer, Buffer rest) {
    if (transfer.begin) {
      if (!rest.empty()) SendPart(transfer, std::move(rest));
      transfer.last = transfer.begin->Complete(transfer.parts);
    } else {
      const int64_t size = std::ssize(rest);
      Track(transfer.last.emplace(Request::Put(transfer.place, std::move(rest))), size);
    }
    arriving_.Add(transfer.path, *transfer.last);
    const std::lock_guard lock(mutex_);
    closed_.push_back(&transfer);
  }

 private:
  // Makes the caller wait while too much is on its way.
  void Track(const Request& request, int64_t size) {
    const std::lock_guard lock(running_mutex_);
    running_bytes_ += running_.emplace_back(request, std::max(size, kMinRequestCost)).second;
    while (running_bytes_ > max_bytes_) {
      running_.front().first.Check();
      running_bytes_ -= running_.front().second;
      running_.pop_front();
    }
  }

  // A request that was abandoned could land after the clean-up, so each runs to its end.
  void Discard() {
    std::vector<Request> aborts;
    std::vector<std::string> created;
    for (const Transfer& transfer : transfers_) {
      arriving_.Remove(transfer.path);
      for (const Request& part : transfer.parts) {
        part.Wait();
      }
      const bool is_complete = transfer.last && transfer.last->Wait() == BayouStatus::kOk;
      if (transfer.begin && !is_complete) aborts.push_back(transfer.begin->Abort());
      if (transfer.last) created.push_back(transfer.path);
    }
    for (const Request& abort : aborts) {
      abort.Wait();
    }
    store_.Delete(created);
  }

  store::ObjectStore& store_;
  Buckets& buckets_;
  ArrivingFiles& arriving_;
  const int64_t max_bytes_;

  std::mutex mutex_;
  std::list<Transfer> transfers_;        // Not kept yet.
  std::vector<const Transfer*> closed_;  // Not synced yet.

  std::mutex running_mutex_;
  std::deque<std::pair<Request, int64_t>> running_;
  int64_t running_bytes_ = 0;
};

class CloudOutputFile final : public store::OutputFile {
 public:
  CloudOutputFile(CloudUpload& upload, Transfer& transfer) : upload_(upload), transfer_(transfer) {}

  int64_t size() const override { return size_; }

  void Append(Bytes bytes) override {
    while (!bytes.empty()) {
      const std::span<uint8_t> room = Extend(std::ssize(bytes));
      std::ranges::copy(bytes.first(room.size()), room.begin());
      bytes = bytes.subspan(room.size());
    }
  }

  void AppendFrom(const store::InputFile& source, int64_t offset, int64_t length) override {
    for (const int64_t end = offset + length; offset < end;) {
      const store::ByteRange step{offset, std::min(end - offset, kCopiedBytes)};
      const store::Prefetched fetched = source.Prefetch({&step, 1});
      while (offset < step.end()) {
        const std::span<uint8_t> room = Extend(step.end() - offset);
        source.ReadAt(offset, room);
        offset += std::ssize(room);
      }
    }
  }

  void Close() override { upload_.Close(transfer_, std::move(part_)); }

 private:
  // Adds up to `wanted` bytes to the file, for the caller to fill.
  std::span<uint8_t> Extend(int64_t wanted) {
    if (std::ssize(part_) == kPartBytes) {
      upload_.SendPart(transfer_, std::exchange(part_, {}));
      part_.Reserve(kPartBytes);
    }
    const int64_t count = std::min(wanted, kPartBytes - std::ssize(part_));
    size_ += count;
    return {part_.Extend(count), static_cast<size_t>(count)};
  }

  CloudUpload& upload_;
  Transfer& transfer_;
  Buffer part_;
  int64_t size_ = 0;
};

std::unique_ptr<store::OutputFile> CloudUpload::Create(const std::string& path) {
  Transfer transfer{path, buckets_.Locate(path)};
  const std::lock_guard lock(mutex_);
  return std::make_unique<CloudOutputFile>(*this, transfers_.emplace_back(std::move(transfer)));
}

}  // namespace

void ArrivingFiles::Add(const std::string& path, const Request& last_request) {
  const std::lock_guard lock(mutex_);
  requests_.insert_or_assign(path, last_request);
}

void ArrivingFiles::Remove(const std::string& path) {
  const std::lock_guard lock(mutex_);
  requests_.erase(path);
}

void ArrivingFiles::Await(const std::string& path) {
  std::unique_lock lock(mutex_);
  const auto found = requests_.find(path);
  if (found == requests_.end()) return;
  const Request request = found->second;
  lock.unlock();
  request.Check();
}

std::unique_ptr<store::Upload> BeginCloudUpload(store::ObjectStore& store, Buckets& buckets,
                                                ArrivingFiles& arriving, int64_t max_bytes) {
  return std::make_unique<CloudUpload>(store, buckets, arriving, std::max(max_bytes, kPartBytes));
}

}  // namespace bayou::cloud
