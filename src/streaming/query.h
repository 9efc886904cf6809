#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "bayou/stream.h"
#include "streaming/stream.h"

namespace bayou::streaming {

// The loop that triggers a stream's batches, and what other threads see of it. Thread-safe.
class Query {
 public:
  using Poll = StreamingQuery::Poll;
  using Listener = std::function<void(const BatchProgress&)>;

  Query(std::unique_ptr<Stream> stream, const Trigger& trigger, Listener on_batch);

  // Runs the loop on this thread until it ends. Call it once.
  void Run();

  const std::string& name() const { return name_; }
  bool is_bounded() const { return kind_ != Trigger::Kind::kContinual; }
  bool has_ended() const;
  std::vector<BatchProgress> RecentProgress() const;
  std::exception_ptr failure() const;

  // Returns whether the loop has ended.
  bool AwaitEnd(std::optional<std::chrono::milliseconds> timeout, const Poll& poll);
  // Returns once a trigger that began after this call has found no input, or the loop has ended.
  void AwaitIdle(const Poll& poll);
  // Does not wait.
  void RequestStop();

 private:
  using Clock = std::chrono::steady_clock;

  void RunBounded();
  void RunContinually();
  bool RunBatch(Extent extent);
  // Returns false if the query is to stop.
  bool Pause(Clock::time_point until, int64_t known_requests);
  bool Await(const std::function<bool()>& condition, Clock::time_point deadline, const Poll& poll);

  // These belong to the loop's thread, which releases them as it ends.
  std::unique_ptr<Stream> stream_;
  Listener on_batch_;

  const std::string name_;
  const Trigger::Kind kind_;
  const std::chrono::milliseconds interval_;
  const std::shared_ptr<commands::SessionState> session_;
  const std::shared_ptr<Workers> workers_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  bool is_stopping_ = false;
  bool has_ended_ = false;
  // The calls of AwaitIdle so far, and how many of them may return.
  int64_t idle_requests_ = 0;
  int64_t idle_answers_ = 0;
  std::deque<BatchProgress> progress_;
  std::exception_ptr failure_;
};

}  // namespace bayou::streaming
