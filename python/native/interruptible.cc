#include "interruptible.h"

#include <chrono>
#include <future>

#include <nanobind/nanobind.h>
#include <nanobind/stl/string_view.h>

namespace bayou::python {
namespace {

namespace nb = nanobind;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kSignalCheckInterval(50);
constexpr std::chrono::milliseconds kProgressDelay(1000);
constexpr std::chrono::milliseconds kProgressInterval(250);

bool WaitBriefly(const std::future<void>& done) {
  const nb::gil_scoped_release released;
  return done.wait_for(kSignalCheckInterval) == std::future_status::ready;
}

// A bar of bayou._progress, which opens once the work has taken a while. One that cannot be drawn
// is no reason to stop a write.
class ProgressBar {
 public:
  void Update(const Progress& progress) {
    const Clock::time_point now = Clock::now();
    if (now < next_) return;
    next_ = now + kProgressInterval;
    Draw([&] {
      if (!bar_) bar_ = nb::module_::import_("bayou._progress").attr("open_bar")();
      if (bar_.is_none()) return;
      const std::chrono::duration<double> elapsed = now - start_;
      bar_.attr("update")(progress.stage, progress.done, progress.total, elapsed.count());
    });
  }

  void Close() {
    if (bar_ && !bar_.is_none()) Draw([&] { bar_.attr("close")(); });
  }

 private:
  void Draw(const std::function<void()>& draw) {
    try {
      draw();
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_OSError) && !error.matches(PyExc_ValueError)) throw;
      bar_ = nb::none();
    }
  }

  const Clock::time_point start_ = Clock::now();
  Clock::time_point next_ = start_ + kProgressDelay;
  nb::object bar_;
};

}  // namespace

void RunInterruptibly(Control& control, const std::function<void()>& work) {
  // Python runs signal handlers only when asked to, so this thread must stay free to ask.
  std::future<void> done = std::async(std::launch::async, work);
  ProgressBar bar;
  try {
    while (!WaitBriefly(done)) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      bar.Update(control.progress());
    }
  } catch (...) {
    // Asking again reaches a query that was just starting.
    do {
      const nb::gil_scoped_release released;
      control.Cancel();
    } while (!WaitBriefly(done));
    bar.Close();
    throw;
  }
  bar.Close();
  done.get();
}

}  // namespace bayou::python
