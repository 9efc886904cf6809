#include "streaming/query.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "delta/properties.h"

namespace bayou::streaming {
namespace {

using std::chrono::milliseconds;

constexpr size_t kKeptProgress = 100;
constexpr milliseconds kPollInterval(50);
// A stream without input looks less and less often, since each look costs requests in a cloud.
constexpr milliseconds kFirstIdlePause(5);
constexpr milliseconds kLongestIdlePause(500);
constexpr milliseconds kLongestWait = std::chrono::hours(24 * 365 * 100);

milliseconds ParseInterval(const std::string& text) {
  if (text.empty()) return {};
  try {
    const int64_t millis = delta::DurationProperty({{"interval", text}}, "interval").value();
    return std::min(milliseconds(millis), kLongestWait);
  } catch (const Error&) {
    Fail("INVALID_INTERVAL_FORMAT", "'{}' is no trigger interval. Give one such as '10 seconds'.",
         text);
  }
}

}  // namespace

Query::Query(std::unique_ptr<Stream> stream, const Trigger& trigger, Listener on_batch)
    : stream_(std::move(stream)),
      on_batch_(std::move(on_batch)),
      name_(stream_->name()),
      kind_(stream_->is_numbered() ? Trigger::Kind::kOnce : trigger.kind),
      interval_(ParseInterval(trigger.interval)),
      session_(stream_->session()),
      workers_(stream_->workers()) {}

void Query::Run() {
  std::exception_ptr failure;
  bool was_cancelled = false;
  try {
    is_bounded() ? RunBounded() : RunContinually();
  } catch (const Error& error) {
    failure = std::current_exception();
    was_cancelled = error.error_class() == "OPERATION_CANCELED";
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  // Once the end shows, the inputs are free for another query.
  stream_.reset();
  on_batch_ = {};

  const std::lock_guard lock(mutex_);
  if (!(was_cancelled && is_stopping_)) failure_ = failure;
  has_ended_ = true;
  changed_.notify_all();
}

void Query::RunBounded() {
  stream_->Discover();
  if (kind_ == Trigger::Kind::kOnce) {
    RunBatch(stream_->is_numbered() ? Extent::kNumbered : Extent::kEverything);
    return;
  }
  while (RunBatch(Extent::kNextPart)) {
  }
}

void Query::RunContinually() {
  milliseconds idle_pause = kFirstIdlePause;
  Clock::time_point next;
  int64_t requests = 0;
  while (Pause(next, requests)) {
    const Clock::time_point start = Clock::now();
    std::unique_lock lock(mutex_);
    requests = idle_requests_;
    const bool is_awaited = requests > idle_answers_;
    lock.unlock();

    stream_->Discover();
    const bool had_input = RunBatch(Extent::kWhatIsReady);
    if (stream_->All(Reader::Supply::kUsedUp)) return;
    if (!had_input && !stream_->Any(Reader::Supply::kUnfinished)) {
      lock.lock();
      idle_answers_ = requests;
      changed_.notify_all();
    }
    idle_pause = had_input ? kFirstIdlePause : std::min(2 * idle_pause, kLongestIdlePause);
    const milliseconds interval = is_awaited ? milliseconds(0) : interval_;
    next = start + (had_input ? interval : std::max(interval, idle_pause));
  }
}

bool Query::RunBatch(Extent extent) {
  const std::optional<BatchProgress> progress = stream_->RunBatch(extent);
  if (!progress) return false;
  {
    const std::lock_guard lock(mutex_);
    if (progress_.size() == kKeptProgress) progress_.pop_front();
    progress_.push_back(*progress);
  }
  if (on_batch_) on_batch_(*progress);
  return true;
}

// It ends early for a new call of AwaitIdle, and for Session::Interrupt.
bool Query::Pause(Clock::time_point until, int64_t known_requests) {
  Await([&] { return is_stopping_ || idle_requests_ > known_requests; }, until,
        [&] { workers_->CheckCancelled(); });
  const std::lock_guard lock(mutex_);
  return !is_stopping_;
}

bool Query::Await(const std::function<bool()>& condition, Clock::time_point deadline,
                  const Poll& poll) {
  while (true) {
    {
      std::unique_lock lock(mutex_);
      const Clock::time_point until = std::min(deadline, Clock::now() + kPollInterval);
      if (changed_.wait_until(lock, until, condition)) return true;
    }
    if (Clock::now() >= deadline) return false;
    if (poll) poll();
  }
}

bool Query::AwaitEnd(std::optional<milliseconds> timeout, const Poll& poll) {
  const milliseconds limit = std::min(timeout.value_or(kLongestWait), kLongestWait);
  return Await([&] { return has_ended_; }, Clock::now() + limit, poll);
}

void Query::AwaitIdle(const Poll& poll) {
  std::unique_lock lock(mutex_);
  const int64_t request = ++idle_requests_;
  changed_.notify_all();
  lock.unlock();
  Await([&] { return has_ended_ || idle_answers_ >= request; }, Clock::now() + kLongestWait, poll);
}

void Query::RequestStop() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
    changed_.notify_all();
  }
  workers_->Cancel();
  session_->resources().database->InterruptCancelled();
}

bool Query::has_ended() const {
  const std::lock_guard lock(mutex_);
  return has_ended_;
}

std::vector<BatchProgress> Query::RecentProgress() const {
  const std::lock_guard lock(mutex_);
  return {progress_.begin(), progress_.end()};
}

std::exception_ptr Query::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

}  // namespace bayou::streaming
