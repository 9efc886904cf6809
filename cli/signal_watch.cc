#include "signal_watch.h"

#include <ctime>

#include <pthread.h>
#include <unistd.h>

namespace bayou::cli {
namespace {

constexpr timespec kPause{.tv_sec = 0, .tv_nsec = 50'000'000};
constexpr int kPausesBeforeExit = 100;

sigset_t StopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

}  // namespace

void BlockStopSignals() {
  const sigset_t signals = StopSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

SignalWatch::SignalWatch(Session& session) : thread_([this, &session] { Watch(session); }) {}

SignalWatch::~SignalWatch() {
  closing_ = true;
  pthread_kill(thread_.native_handle(), SIGINT);
  thread_.join();
}

void SignalWatch::Watch(Session& session) {
  const sigset_t signals = StopSignals();
  int signal = 0;
  sigwait(&signals, &signal);
  if (closing_) return;
  received_ = signal;

  // Interrupt reaches only statements that are running, so repeat it for one that is starting.
  for (int pause = 0; pause < kPausesBeforeExit; ++pause) {
    session.Interrupt();
    if (sigtimedwait(&signals, nullptr, &kPause) > 0) break;
  }
  if (!closing_) _exit(ExitStatusFor(signal));
}

}  // namespace bayou::cli
