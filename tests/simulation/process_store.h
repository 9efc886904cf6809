// The disk as one simulated process sees it. Every call is a step, before which another process may
// run and at which a fault may strike.

#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "simulation/disk.h"
#include "simulation/scheduler.h"
#include "store/object_store.h"

namespace bayou::simulation {

enum class Fault : uint8_t {
  kError,        // The step fails, and has no effect.
  kTimeOut,      // The step has its effect, and the answer is lost.
  kOutage,       // The same, and the rest of the statement cannot reach the store.
  kDelay,        // A conditional put times out, and may land at any later step.
  kOutOfMemory,  // std::bad_alloc.
  kInterrupt,    // Ctrl-C.
  kKill,         // The process dies.
  kPowerCut,     // The step has its effect, then all processes die and unsynced data is lost.
};

inline constexpr auto kFaultNames =
    std::to_array<const char*>({"an error", "a time-out", "an outage", "a delay", "lack of memory",
                                "an interrupt", "a kill", "a power cut"});

// Mistakes that are put in on purpose, to show that the simulation notices them.
enum class Plant : uint8_t { kNone, kSkippedSync, kOverwritingPut, kForgottenReads };

struct Strike {
  int64_t step = -1;
  Fault fault = Fault::kError;
};

enum class StepKind : uint8_t { kRead, kWrite, kConditionalPut };

// What the processes of one schedule share.
struct World {
  Disk disk;
  Scheduler* scheduler = nullptr;  // Without one, calls are no steps.
  Strike strike;
  Plant plant = Plant::kNone;
  std::vector<StepKind> steps;
  int64_t power_cuts = 0;
  std::function<void()> delayed_put;
};

class ProcessStore final : public store::ObjectStore {
 public:
  // The process runs `statement` in `world` from now on, and is alive and well.
  void Enter(World& world, int64_t statement = 0);
  bool is_dead() const { return is_killed_ || world_->power_cuts != power_cuts_; }
  bool was_struck() const { return was_struck_; }

  std::function<void()> interrupt;

  std::unique_ptr<store::InputFile> Open(const std::string& path,
                                         std::optional<int64_t> size) override;
  std::optional<Buffer> Read(const std::string& path) override;
  std::optional<store::ObjectInfo> Stat(const std::string& path) override;
  std::vector<store::ObjectInfo> List(const std::string& folder, std::string_view after) override;
  std::unique_ptr<store::Upload> BeginUpload() override;
  store::PutOutcome PutIfAbsent(const std::string& path, Bytes bytes) override;
  void Put(const std::string& path, Bytes bytes) override;
  void Delete(std::span<const std::string> paths) override;
  void CreateFolder(const std::string&) override {}
  void RenameFolder(const std::string& from, const std::string& to) override;
  void DeleteFolder(const std::string& path) override;

 private:
  class Input;
  class Output;
  class Upload;

  Disk& disk() const { return world_->disk; }
  // Throws if the step is to have no effect. Otherwise the caller has the effect, and passes on the
  // result to EndStep, which returns whether the answer arrives.
  std::optional<Fault> BeginStep(StepKind kind);
  bool EndStep(std::optional<Fault> fault);
  void Step(StepKind kind, const std::function<void()>& effect = [] {});

  World* world_ = nullptr;
  int64_t statement_ = 0;
  int64_t power_cuts_ = 0;
  bool is_killed_ = false;
  bool is_cut_off_ = false;
  bool was_struck_ = false;
};

}  // namespace bayou::simulation
