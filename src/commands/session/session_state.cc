#include "commands/session/session_state.h"

#include <filesystem>
#include <utility>

#include "base/error.h"
#include "store/storage_settings.h"

namespace bayou::commands {
namespace {

// Shares of the memory limit, in percent. The rest is for pages, encoders and the program itself.
constexpr size_t kDatabaseShare = 40;
constexpr size_t kSpoolShare = 25;
constexpr size_t kTransferShare = 15;
// The default limit's share of the machine.
constexpr size_t kMachineShare = 80;

// What has changed among the settings that are for the store. An empty value takes one back.
store::StorageOptions StorageChanges(const Settings& before, const Settings& after) {
  store::StorageOptions changes;
  for (const Settings* settings : {&before, &after}) {
    for (const auto& [key, value] : settings->chosen()) {
      if (store::IsHadoopSetting(key) && before.Find(key) != after.Find(key)) {
        changes[key] = after.Find(key).value_or("");
      }
    }
  }
  return changes;
}

}  // namespace

SessionState::SessionState(std::shared_ptr<store::ObjectStore> store, std::string_view warehouse,
                           Settings settings)
    : warehouse_(std::move(store), warehouse),
      system_memory_(engine::SystemMemory()),
      system_threads_(engine::SystemThreads()) {
  if (!settings.chosen().contains(kTimeZone)) {
    settings.Set(std::string(kTimeZone), settings.Find(kTimeZone).value());
  }
  resources_.spool_budget = std::make_shared<MemoryBudget>(0);
  FitResources(settings);
  warehouse_.store()->Configure({}, StorageChanges({}, settings));
  initial_settings_ = settings;
  variables_ = std::make_shared<SessionVariables>(SessionVariables{std::move(settings)});
}

std::shared_ptr<const SessionVariables> SessionState::variables() const {
  const std::lock_guard lock(mutex_);
  return variables_;
}

void SessionState::Update(const std::function<void(SessionVariables&)>& change) {
  // Dropping a view can release Arrow arrays, which may need Python's lock: not while we hold ours.
  std::shared_ptr<const SessionVariables> previous;
  const std::lock_guard lock(mutex_);
  auto changed = std::make_shared<SessionVariables>(*variables_);
  change(*changed);
  warehouse_.store()->Configure({}, StorageChanges(variables_->settings, changed->settings));
  FitResources(changed->settings);
  previous = std::exchange(variables_, std::move(changed));
}

Resources SessionState::resources() const {
  const std::lock_guard lock(mutex_);
  return resources_;
}

void SessionState::FitResources(const Settings& settings) {
  const std::optional<std::string> memory = settings.Find(kMemoryLimit);
  const std::optional<std::string> threads = settings.Find(kThreads);
  const std::optional<std::string> folder = settings.Find(kSpillFolder);
  const size_t limit =
      memory ? ParseByteSize(kMemoryLimit, *memory) : system_memory_ / 100 * kMachineShare;
  engine::DatabaseLimits limits{
      .threads = threads ? static_cast<int>(ParseWholeNumber(kThreads, *threads)) : system_threads_,
      .memory_bytes = limit / 100 * kDatabaseShare,
      .spill_folder =
          AbsolutePath(folder ? *folder : std::filesystem::temp_directory_path().string())};

  if (store::IsUrl(limits.spill_folder)) {
    Fail("INVALID_CONF_VALUE", "{} must be a local folder.", kSpillFolder);
  }

  resources_.memory_limit = limit;
  warehouse_.store()->LimitMemory(limit / 100 * kTransferShare);
  resources_.spool_budget->set_limit(limit / 100 * kSpoolShare);
  if (!resources_.database || resources_.database->limits() != limits) {
    resources_.database = std::make_shared<engine::Database>(std::move(limits));
  }
}

std::shared_ptr<Workers> SessionState::StartWorkers() {
  const std::lock_guard lock(mutex_);
  std::erase_if(workers_, [](const std::weak_ptr<Workers>& old) { return old.expired(); });
  auto workers = std::make_shared<Workers>(resources_.database->limits().threads);
  workers_.push_back(workers);
  return workers;
}

void SessionState::Interrupt() {
  const std::lock_guard lock(mutex_);
  for (const std::weak_ptr<Workers>& weak : workers_) {
    if (const std::shared_ptr<Workers> workers = weak.lock()) workers->Cancel();
  }
  resources_.database->InterruptCancelled();
}

}  // namespace bayou::commands
