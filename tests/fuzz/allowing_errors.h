#pragma once

#include "bayou/error.h"

namespace bayou::testing {

// Bad input may be refused, but must never look like a fault in bayou.
template <typename Action>
void AllowingErrors(Action action) {
  try {
    action();
  } catch (const Error& error) {
    if (error.error_class() == "INTERNAL_ERROR") throw;
  }
}

}  // namespace bayou::testing
