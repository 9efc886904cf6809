#include "interruptible.h"

#include <chrono>
#include <future>

#include <nanobind/nanobind.h>

namespace bayou::python {
namespace {

namespace nb = nanobind;

constexpr std::chrono::milliseconds kSignalCheckInterval(50);

bool WaitBriefly(const std::future<void>& done) {
  const nb::gil_scoped_release released;
  return done.wait_for(kSignalCheckInterval) == std::future_status::ready;
}

}  // namespace

void RunInterruptibly(Session& session, const std::function<void()>& work) {
  // Python runs signal handlers only when asked to, so this thread must stay free to ask.
  std::future<void> done = std::async(std::launch::async, work);
  while (!WaitBriefly(done)) {
    if (PyErr_CheckSignals() == 0) continue;

    const nb::gil_scoped_release released;
    do {
      session.Interrupt();
    } while (done.wait_for(kSignalCheckInterval) != std::future_status::ready);
    break;
  }
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  done.get();
}

}  // namespace bayou::python
