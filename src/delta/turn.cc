#include "delta/turn.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include <unistd.h>

#include "base/calendar.h"
#include "base/error.h"
#include "base/text.h"
#include "delta/log_files.h"
#include "delta/try_to.h"

namespace bayou::delta {
namespace {

using namespace std::chrono_literals;
using std::chrono::microseconds;

// An owner rewrites its ticket this often, and is dead once a waiter has seen no change for
// kLongestSilence. That needs no common clock. Age only spares the wait for an old ticket.
constexpr auto kHeartbeat = 1s;
constexpr auto kLongestSilence = 4s;
constexpr int64_t kGreatestAgeMillis = 60'000;

constexpr microseconds kShortestPause = 200us;
constexpr microseconds kLongestPause = 100ms;

// A ticket is named <place>.<format version>.<what it holds back>, and a place <time>-<owner>.
constexpr auto kSuffixes = std::to_array<std::string_view>({".1.changes", ".1.all", ".1.restores"});
constexpr size_t kPlaceLength = 20 + 1 + 36 + 1 + 10;

// A statement can run another on its thread, which must not wait for the first. A forked process
// inherits the random part.
std::string Owner() {
  thread_local const std::string thread = RandomUuid();
  return Format("{}-{:010}", thread, getpid());
}

std::string NewPlace() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return Format("{:020}-{}", now / 1us, Owner());
}

// Empty if the name is too short for a ticket's.
std::string_view SuffixOf(const store::ObjectInfo& file) {
  return std::string_view(file.name).substr(std::min(kPlaceLength, file.name.size()));
}

// The folder goes with its last ticket.
void DeleteTickets(const TableFolder& folder, const std::vector<std::string>& names) {
  TryTo([&] {
    std::vector<std::string> paths;
    for (const std::string& name : names) {
      paths.push_back(QueueFolder(folder) + "/" + name);
    }
    paths.push_back(QueueFolder(folder));
    folder.store().Delete(paths);
  });
}

// The tickets that one waiter is behind.
class Queue {
 public:
  // `own_place` is empty for a waiter without a ticket, which is behind all that are there now.
  Queue(const TableFolder& folder, std::vector<Hold> holds, std::string_view own_place)
      : folder_(folder), holds_(std::move(holds)) {
    for (const store::ObjectInfo& ticket : List()) {
      const std::string place = ticket.name.substr(0, kPlaceLength);
      if (place.ends_with(Owner()) || (!own_place.empty() && place >= own_place)) break;
      ahead_[place] = {ticket.modified_millis};
    }
  }

  void Wait(Workers& workers) {
    while (!ahead_.empty()) {
      workers.CheckCancelled();
      const microseconds pause = std::clamp(waited_ / 16, kShortestPause, kLongestPause);
      std::this_thread::sleep_for(pause);
      waited_ += pause;
      LookAgain();
    }
  }

 private:
  struct Sighting {
    int64_t modified_millis = 0;
    microseconds first_seen = 0us;
  };

  // The tickets that can hold this waiter back. Old ones of every kind are deleted, since any
  // ticket makes each append in a cloud come and look.
  std::vector<store::ObjectInfo> List() const {
    std::vector<store::ObjectInfo> files;
    TryTo([&] { files = folder_.store().List(QueueFolder(folder_)); });

    std::vector<store::ObjectInfo> tickets;
    std::vector<std::string> old;
    for (store::ObjectInfo& file : files) {
      const auto* suffix = std::ranges::find(kSuffixes, SuffixOf(file));
      if (suffix == kSuffixes.end()) continue;
      if (file.modified_millis < NowMillis() - kGreatestAgeMillis) {
        old.push_back(file.name);
      } else if (std::ranges::count(holds_, static_cast<Hold>(suffix - kSuffixes.begin())) > 0) {
        tickets.push_back(std::move(file));
      }
    }
    if (!old.empty()) DeleteTickets(folder_, old);
    return tickets;
  }

  void LookAgain() {
    std::map<std::string, Sighting> alive;
    std::vector<std::string> dead;
    for (const store::ObjectInfo& ticket : List()) {
      const auto known = ahead_.find(ticket.name.substr(0, kPlaceLength));
      if (known == ahead_.end()) continue;

      Sighting sighting = known->second;
      if (sighting.modified_millis != ticket.modified_millis) {
        sighting = {ticket.modified_millis, waited_};
      }
      if (waited_ - sighting.first_seen > kLongestSilence) {
        dead.push_back(ticket.name);
      } else {
        alive[known->first] = sighting;
      }
    }
    ahead_ = std::move(alive);
    if (!dead.empty()) DeleteTickets(folder_, dead);
  }

  const TableFolder& folder_;
  const std::vector<Hold> holds_;
  std::map<std::string, Sighting> ahead_;
  microseconds waited_ = 0us;
};

}  // namespace

// A file that exists, and keeps changing, for as long as this object does.
class Turn::Ticket {
 public:
  Ticket(TableFolder table, std::string own_place, Hold held)
      : folder(std::move(table)),
        place(std::move(own_place)),
        hold(held),
        name_(place + std::string(kSuffixes[static_cast<size_t>(hold)])),
        path_(QueueFolder(folder) + "/" + name_) {
    // An upload makes the folder, and does not wait for the disk.
    const std::unique_ptr<store::Upload> upload = folder.store().BeginUpload();
    upload->Create(path_)->Close();
    heart_ = std::jthread([this](const std::stop_token& stop) { Beat(stop); });
    upload->Keep();
  }

  ~Ticket() {
    heart_.request_stop();
    heart_.join();
    DeleteTickets(folder, {name_});
  }

  const TableFolder folder;
  const std::string place;
  const Hold hold;

 private:
  void Beat(const std::stop_token& stop) const {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any alarm;
    while (!alarm.wait_for(lock, stop, kHeartbeat, [&] { return stop.stop_requested(); })) {
      TryTo([&] { folder.store().Put(path_, {}); });
    }
  }

  const std::string name_;
  const std::string path_;
  std::jthread heart_;
};

Turn::Turn() = default;
Turn::~Turn() = default;

void Turn::Take(const TableFolder& folder, Hold hold) {
  if (ticket_ && (ticket_->hold == hold || ticket_->hold == Hold::kAll)) return;
  TryTo([&] {
    ticket_ = std::make_unique<Ticket>(folder, ticket_ ? ticket_->place : NewPlace(), hold);
  });
}

void Turn::Release() { ticket_.reset(); }

void Turn::AwaitCommit(const TableFolder& folder, bool is_blind_append, Workers& workers) const {
  std::vector<Hold> holds = {Hold::kAll};
  if (!is_blind_append) holds.push_back(Hold::kChanges);
  Queue(folder, std::move(holds), ticket_ ? std::string_view(ticket_->place) : "").Wait(workers);
}

void Turn::AwaitRerun(Workers& workers) const {
  if (ticket_) AwaitCommit(ticket_->folder, /*is_blind_append=*/false, workers);
}

void Turn::AwaitRestore(const TableFolder& folder, Workers& workers) {
  Queue(folder, {Hold::kRestores}, "").Wait(workers);
}

}  // namespace bayou::delta
