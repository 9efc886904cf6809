#pragma once

#include <functional>

#include "bayou/session.h"

namespace bayou::python {

// Runs `work` without the GIL. If a Python signal handler raises meanwhile, as Ctrl-C's does, it
// interrupts `session`, waits for `work` to end, and throws that exception.
void RunInterruptibly(Session& session, const std::function<void()>& work);

}  // namespace bayou::python
