#pragma once

#include <functional>

#include "bayou/control.h"

namespace bayou::python {

// Runs `work` without the GIL, and shows the progress of what it does under `control`. If a Python
// signal handler raises meanwhile, as Ctrl-C's does, it cancels `control`, waits for `work` to end,
// and throws that exception.
void RunInterruptibly(Control& control, const std::function<void()>& work);

}  // namespace bayou::python
