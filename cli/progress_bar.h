#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "bayou/control.h"

namespace bayou::cli {

// Shows the progress of the calls under `control()`, once they have taken a while. It shows nothing
// unless standard output and standard error are both a terminal.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar() { Remove(); }

  Control* control() { return &control_; }

  // Erases it for good. Call it before anything else is printed.
  void Remove();

 private:
  void Draw();

  Control control_;
  std::mutex mutex_;
  std::condition_variable woken_;
  bool removed_ = false;
  std::thread thread_;
};

}  // namespace bayou::cli
