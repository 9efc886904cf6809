#pragma once

#include <exception>

namespace bayou::delta {

// Runs a step on which no result depends, so that its failure must not fail the statement.
template <typename Step>
void TryTo(Step step) {
  try {
    step();
  } catch (const std::exception&) {
    return;
  }
}

}  // namespace bayou::delta
