#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "store/local_store.h"

namespace bayou::testing {

// The local store, with hooks for making it fail.
class FaultyStore final : public store::ObjectStore {
 public:
  // Runs before every call, and may throw.
  std::function<void(std::string_view call, const std::string& path)> before = [](auto, auto&) {};
  // Stands in for PutIfAbsent. `put` does the real thing.
  std::function<store::PutOutcome(const std::function<store::PutOutcome()>& put)> put_if_absent =
      [](const auto& put) { return put(); };

  std::unique_ptr<store::InputFile> Open(const std::string& path,
                                         std::optional<int64_t> size) override {
    return Call("Open", path).Open(path, size);
  }
  std::optional<Buffer> Read(const std::string& path) override {
    return Call("Read", path).Read(path);
  }
  std::optional<store::ObjectInfo> Stat(const std::string& path) override {
    return Call("Stat", path).Stat(path);
  }
  std::vector<store::ObjectInfo> List(const std::string& folder, std::string_view after) override {
    return Call("List", folder).List(folder, after);
  }
  std::unique_ptr<store::Upload> BeginUpload() override { return local_->BeginUpload(); }
  store::PutOutcome PutIfAbsent(const std::string& path, Bytes bytes) override {
    Call("PutIfAbsent", path);
    return put_if_absent([&] { return local_->PutIfAbsent(path, bytes); });
  }
  void Put(const std::string& path, Bytes bytes) override { Call("Put", path).Put(path, bytes); }
  void Delete(std::span<const std::string> paths) override { Call("Delete", "").Delete(paths); }
  void CreateFolder(const std::string& path) override {
    Call("CreateFolder", path).CreateFolder(path);
  }
  void RenameFolder(const std::string& from, const std::string& to) override {
    Call("RenameFolder", from).RenameFolder(from, to);
  }
  void DeleteFolder(const std::string& path) override {
    Call("DeleteFolder", path).DeleteFolder(path);
  }

 private:
  ObjectStore& Call(std::string_view call, const std::string& path) {
    before(call, path);
    return *local_;
  }

  std::shared_ptr<ObjectStore> local_ = store::MakeLocalStore();
};

}  // namespace bayou::testing
