#pragma once

#include <memory>

#include "bayou/export.h"
#include "bayou/progress.h"

namespace bayou {

// Lets another thread follow and cancel the calls that it is passed to, and no others.
class BAYOU_API Control {
 public:
  class State;

  Control();

  // Makes those calls fail with OPERATION_CANCELED, now and from now on. A write that has not
  // reached its commit leaves the table as it was.
  void Cancel();
  bool cancelled() const;

  // Of the latest call, while it is at work.
  Progress progress() const;

  State& state() { return *state_; }

 private:
  std::shared_ptr<State> state_;
};

}  // namespace bayou
