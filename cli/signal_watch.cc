#include "signal_watch.h"

#include <ctime>

#include <pthread.h>
#include <unistd.h>

namespace bayou::cli {
namespace {

constexpr timespec kPause{.tv_sec = 0, .tv_nsec = 50'000'000};
constexpr int kPausesBeforeExit = 100;

}  // namespace

sigset_t StopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

void BlockStopSignals() {
  const sigset_t signals = StopSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

SignalWatch::SignalWatch(Session& session, CtrlC ctrl_c)
    : thread_([this, &session, ctrl_c] { Watch(session, ctrl_c); }) {}

SignalWatch::~SignalWatch() {
  closing_ = true;
  pthread_kill(thread_.native_handle(), SIGINT);
  thread_.join();
}

void SignalWatch::Watch(Session& session, CtrlC ctrl_c) {
  const sigset_t signals = StopSignals();
  int signal = 0;
  sigwait(&signals, &signal);
  if (closing_) return;
  received_ = signal;

  // Interrupt reaches only statements that are running, so repeat it for one that is starting.
  while (ctrl_c == CtrlC::kCancels && signal != SIGTERM) {
    session.Interrupt();
    signal = sigtimedwait(&signals, nullptr, &kPause);
    if (closing_) return;
  }
  received_ = signal;
  for (int pause = 0; pause < kPausesBeforeExit; ++pause) {
    session.Interrupt();
    if (sigtimedwait(&signals, nullptr, &kPause) > 0) break;
  }
  if (!closing_) _exit(ExitStatusFor(signal));
}

}  // namespace bayou::cli
