#pragma once

#include <string>

#include "bayou/error.h"

namespace bayou::testing {

// The class of the Error that `action` throws, or "no error".
template <typename Action>
std::string ErrorClassOf(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.error_class();
  }
  return "no error";
}

}  // namespace bayou::testing
