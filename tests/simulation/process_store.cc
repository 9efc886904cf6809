#include "simulation/process_store.h"

#include <algorithm>
#include <new>
#include <utility>

#include "base/error.h"

namespace bayou::simulation {
namespace {

[[noreturn]] void FailStep() { Fail("IO_ERROR", "The simulation made this step fail."); }

}  // namespace

class ProcessStore::Input final : public store::InputFile {
 public:
  Input(ProcessStore& store, std::string path, std::shared_ptr<const std::string> content)
      : store_(store), path_(std::move(path)), content_(std::move(content)) {}

  const std::string& path() const override { return path_; }
  int64_t size() const override { return std::ssize(*content_); }

  void ReadAt(int64_t offset, std::span<uint8_t> target) const override {
    store_.Step(StepKind::kRead);
    if (offset + std::ssize(target) > size()) Fail("IO_ERROR", "{} is too short.", path_);
    std::copy_n(content_->begin() + offset, target.size(), target.begin());
  }

 private:
  ProcessStore& store_;
  std::string path_;
  std::shared_ptr<const std::string> content_;
};

class ProcessStore::Output final : public store::OutputFile {
 public:
  Output(ProcessStore& store, std::string path, std::vector<std::string>& closed)
      : store_(store), path_(std::move(path)), closed_(closed) {}

  int64_t size() const override { return std::ssize(content_); }

  void Append(Bytes bytes) override {
    store_.Step(StepKind::kWrite, [&] { content_ += AsText(bytes); });
  }

  void AppendFrom(const store::InputFile& source, int64_t offset, int64_t length) override {
    Buffer piece(length);
    source.ReadAt(offset, piece.As<uint8_t>());
    Append(piece.bytes());
  }

  void Close() override {
    store_.Step(StepKind::kWrite, [&] {
      store_.disk().Write(path_, content_, /*is_synced=*/false, store_.statement_);
      closed_.push_back(path_);
    });
  }

 private:
  ProcessStore& store_;
  std::string path_;
  std::vector<std::string>& closed_;
  std::string content_;
};

class ProcessStore::Upload final : public store::Upload {
 public:
  explicit Upload(ProcessStore& store) : store_(store) {}

  ~Upload() override {
    if (store_.is_dead()) return;
    for (const std::string& path : unkept_) {
      store_.disk().files.erase(path);
    }
  }

  std::unique_ptr<store::OutputFile> Create(const std::string& path) override {
    store_.Step(StepKind::kWrite, [&] {
      store_.disk().Write(path, "", /*is_synced=*/false, store_.statement_);
      unkept_.push_back(path);
    });
    return std::make_unique<Output>(store_, path, closed_);
  }

  void Sync() override {
    store_.Step(StepKind::kWrite, [&] {
      if (store_.world_->plant == Plant::kSkippedSync) return;
      for (const std::string& path : closed_) {
        store_.disk().files.at(path).is_synced = true;
      }
    });
  }

  void Keep() override { unkept_.clear(); }

 private:
  ProcessStore& store_;
  std::vector<std::string> unkept_;
  std::vector<std::string> closed_;
};

void ProcessStore::Enter(World& world, int64_t statement) {
  world_ = &world;
  statement_ = statement;
  power_cuts_ = world.power_cuts;
  is_killed_ = is_cut_off_ = was_struck_ = false;
}

std::optional<Fault> ProcessStore::BeginStep(StepKind kind) {
  Scheduler* scheduler = world_->scheduler;
  if (scheduler == nullptr) return std::nullopt;
  scheduler->MaybeSwitch();
  if (world_->delayed_put && scheduler->NextRandom() % 2 == 0) {
    std::exchange(world_->delayed_put, nullptr)();
  }
  if (is_dead() || is_cut_off_) FailStep();

  const bool is_struck = std::ssize(world_->steps) == world_->strike.step;
  world_->steps.push_back(kind);
  if (!is_struck) return std::nullopt;

  was_struck_ = true;
  const Fault fault = world_->strike.fault;
  is_killed_ = fault == Fault::kKill;
  if (fault == Fault::kError || is_killed_) FailStep();
  if (fault == Fault::kOutOfMemory) throw std::bad_alloc();
  return fault;
}

bool ProcessStore::EndStep(std::optional<Fault> fault) {
  if (fault == Fault::kInterrupt) interrupt();
  if (fault == Fault::kOutage) is_cut_off_ = true;
  if (fault == Fault::kPowerCut) {
    disk().CutPower();
    ++world_->power_cuts;
  }
  return !fault || fault == Fault::kInterrupt;
}

void ProcessStore::Step(StepKind kind, const std::function<void()>& effect) {
  const std::optional<Fault> fault = BeginStep(kind);
  effect();
  if (!EndStep(fault)) FailStep();
}

std::unique_ptr<store::InputFile> ProcessStore::Open(const std::string& path,
                                                     std::optional<int64_t>) {
  Step(StepKind::kRead);
  const auto file = disk().files.find(path);
  if (file == disk().files.end()) Fail("PATH_NOT_FOUND", "There is no {}.", path);
  return std::make_unique<Input>(*this, path, file->second.content);
}

std::optional<Buffer> ProcessStore::Read(const std::string& path) {
  Step(StepKind::kRead);
  const auto file = disk().files.find(path);
  if (file == disk().files.end()) return std::nullopt;
  Buffer content;
  content.Append(AsBytes(*file->second.content));
  return content;
}

std::optional<store::ObjectInfo> ProcessStore::Stat(const std::string& path) {
  Step(StepKind::kRead);
  const std::string name = path.substr(path.rfind('/') + 1);
  if (const auto file = disk().files.find(path); file != disk().files.end()) {
    return store::ObjectInfo{name, std::ssize(*file->second.content), file->second.modified_millis};
  }
  if (disk().List(path, "").empty()) return std::nullopt;
  return store::ObjectInfo{.name = name, .is_folder = true};
}

std::vector<store::ObjectInfo> ProcessStore::List(const std::string& folder,
                                                  std::string_view after) {
  Step(StepKind::kRead);
  return disk().List(folder, after);
}

std::unique_ptr<store::Upload> ProcessStore::BeginUpload() {
  return std::make_unique<Upload>(*this);
}

store::PutOutcome ProcessStore::PutIfAbsent(const std::string& path, Bytes bytes) {
  const std::optional<Fault> fault = BeginStep(StepKind::kConditionalPut);
  if (world_->plant == Plant::kOverwritingPut && disk().files.erase(path) > 0) {
    disk().latest_version -= path.ends_with(".json") ? 1 : 0;
  }

  const auto put = [&disk = disk(), path, text = std::string(AsText(bytes)), author = statement_] {
    return disk.WriteIfAbsent(path, text, author);
  };
  if (fault == Fault::kDelay) world_->delayed_put = put;
  const bool is_created = fault != Fault::kDelay && put();
  if (!EndStep(fault)) return store::PutOutcome::kUnknown;
  return is_created ? store::PutOutcome::kCreated : store::PutOutcome::kExists;
}

void ProcessStore::Put(const std::string& path, Bytes bytes) {
  // A ticket's heartbeat follows the real clock, on a thread that is not scheduled.
  if (bytes.empty()) return;
  Step(StepKind::kWrite,
       [&] { disk().Write(path, std::string(AsText(bytes)), /*is_synced=*/false, statement_); });
}

void ProcessStore::Delete(std::span<const std::string> paths) {
  for (const std::string& path : paths) {
    Step(StepKind::kWrite, [&] { disk().Delete(path); });
  }
}

void ProcessStore::RenameFolder(const std::string&, const std::string&) {
  FailInternally("No simulated statement renames a folder");
}

void ProcessStore::DeleteFolder(const std::string&) {
  FailInternally("No simulated statement deletes a folder");
}

}  // namespace bayou::simulation
