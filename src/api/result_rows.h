// What the public classes share.

#pragma once

#include <memory>
#include <new>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "bayou/session.h"
#include "commands/execute.h"

namespace bayou {

class Result::Rows {
 public:
  Rows(std::shared_ptr<commands::SessionState> owner, commands::Outcome made)
      : session(std::move(owner)), outcome(std::move(made)) {}

  const std::shared_ptr<commands::SessionState> session;
  const commands::Outcome outcome;
};

// Runs `action`, and turns whatever else it throws into an Error.
template <typename Action>
auto WithOurErrors(const Action& action) {
  try {
    return action();
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    Fail("OUT_OF_MEMORY", "The system has no more memory. A lower memory_limit spills sooner.");
  } catch (const std::system_error& failure) {
    Fail("IO_ERROR", "{}", failure.what());
  } catch (const std::exception& failure) {
    FailInternally(failure.what());
  }
}

}  // namespace bayou
