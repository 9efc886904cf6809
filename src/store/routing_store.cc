#include "store/routing_store.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "store/url.h"

namespace bayou::store {
namespace {

template <typename Target>
Target& Route(const std::string& path, Target& local, Target* clouds) {
  if (!IsUrl(path)) return local;
  if (clouds == nullptr) {
    Fail("UNSUPPORTED_FEATURE.FILE_SYSTEM", "This build of bayou has no clouds, so cannot use {}.",
         path);
  }
  return *clouds;
}

class RoutingUpload final : public Upload {
 public:
  RoutingUpload(std::unique_ptr<Upload> local, std::unique_ptr<Upload> clouds)
      : local_(std::move(local)), clouds_(std::move(clouds)) {}

  std::unique_ptr<OutputFile> Create(const std::string& path) override {
    return Route(path, *local_, clouds_.get()).Create(path);
  }

  void Sync() override {
    local_->Sync();
    if (clouds_) clouds_->Sync();
  }

  void Keep() override {
    local_->Keep();
    if (clouds_) clouds_->Keep();
  }

 private:
  std::unique_ptr<Upload> local_;
  std::unique_ptr<Upload> clouds_;
};

class RoutingStore final : public ObjectStore {
 public:
  RoutingStore(std::shared_ptr<ObjectStore> local, std::shared_ptr<ObjectStore> clouds)
      : local_(std::move(local)), clouds_(std::move(clouds)) {}

  std::unique_ptr<InputFile> Open(const std::string& path, std::optional<int64_t> size) override {
    return For(path).Open(path, size);
  }
  std::unique_ptr<InputFile> OpenListed(const std::string& folder,
                                        const ObjectInfo& object) override {
    return For(folder).OpenListed(folder, object);
  }
  std::optional<Buffer> Read(const std::string& path) override { return For(path).Read(path); }
  std::optional<ObjectInfo> Stat(const std::string& path) override { return For(path).Stat(path); }
  std::vector<ObjectInfo> List(const std::string& folder, std::string_view after) override {
    return For(folder).List(folder, after);
  }

  std::unique_ptr<Upload> BeginUpload() override {
    return std::make_unique<RoutingUpload>(local_->BeginUpload(),
                                           clouds_ ? clouds_->BeginUpload() : nullptr);
  }
  PutOutcome PutIfAbsent(const std::string& path, Bytes bytes) override {
    return For(path).PutIfAbsent(path, bytes);
  }
  void Put(const std::string& path, Bytes bytes) override { For(path).Put(path, bytes); }

  void Delete(std::span<const std::string> paths) override {
    while (!paths.empty()) {
      ObjectStore& store = For(paths[0]);
      const auto end =
          std::ranges::find_if(paths, [&](const auto& path) { return &For(path) != &store; });
      store.Delete({paths.begin(), end});
      paths = {end, paths.end()};
    }
  }

  void CreateFolder(const std::string& path) override { For(path).CreateFolder(path); }
  void RenameFolder(const std::string& from, const std::string& to) override {
    For(IsUrl(to) ? to : from).RenameFolder(from, to);
  }
  void DeleteFolder(const std::string& path) override { For(path).DeleteFolder(path); }

  void Configure(std::string_view folder, const StorageOptions& options) override {
    if (clouds_) clouds_->Configure(folder, options);
  }
  void LimitMemory(size_t bytes) override {
    if (clouds_) clouds_->LimitMemory(bytes);
  }

 private:
  ObjectStore& For(const std::string& path) const { return Route(path, *local_, clouds_.get()); }

  const std::shared_ptr<ObjectStore> local_;
  const std::shared_ptr<ObjectStore> clouds_;
};

}  // namespace

std::shared_ptr<ObjectStore> MakeRoutingStore(std::shared_ptr<ObjectStore> local,
                                              std::shared_ptr<ObjectStore> clouds) {
  return std::make_shared<RoutingStore>(std::move(local), std::move(clouds));
}

}  // namespace bayou::store
