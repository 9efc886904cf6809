#pragma once

#include <atomic>
#include <csignal>
#include <thread>

#include "bayou/session.h"

namespace bayou::cli {

// SIGINT and SIGTERM.
sigset_t StopSignals();

// Blocks those in this thread, and so in the threads that it starts from now on.
// Call it before opening a session, so that only a SignalWatch receives them.
void BlockStopSignals();

// While it lives, SIGINT or SIGTERM cancels the session's work, which then removes its files. If
// that has not ended the process in a few seconds, or the signal comes again, it exits at once.
class SignalWatch {
 public:
  // With kCancels, no SIGINT ends the process.
  enum class CtrlC { kEndsProcess, kCancels };

  explicit SignalWatch(Session& session, CtrlC ctrl_c = CtrlC::kEndsProcess);
  ~SignalWatch();

  // The signal that arrived, or 0.
  int received() const { return received_; }

 private:
  void Watch(Session& session, CtrlC ctrl_c);

  std::atomic<int> received_ = 0;
  std::atomic<bool> closing_ = false;
  std::thread thread_;
};

// A shell's exit status for a process that `signal` ended.
constexpr int ExitStatusFor(int signal) { return 128 + signal; }

}  // namespace bayou::cli
